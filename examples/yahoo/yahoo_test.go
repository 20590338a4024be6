// Runs the pipeline in both languages, and holds each to counts that do not come from the engine.

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"assay/isotope"
)

type window struct {
	Start string `json:"window_start"`
	Ad    string `json:"ad_id"`
}

func engine() string {
	if path := os.Getenv("ISOTOPE_BIN"); path != "" {
		return path
	}
	return "../../build/bin/isotope"
}

var languages = map[string]func(in, out string) error{
	"go": func(in, out string) error {
		p := countViews(isotope.Params{"in": in, "out": out})
		p.Engine = isotope.Engine{Path: engine(), Stderr: io.Discard}
		_, err := p.Run(context.Background())
		return err
	},
	"tsx": func(in, out string) error {
		cmd := exec.Command(engine(), "run", "yahoo.tsx", "--set", "in="+in, "--set", "out="+out)
		if said, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, said)
		}
		return nil
	},
}

func expectViews(t *testing.T, in string, want map[window]int) {
	for language, run := range languages {
		out := filepath.Join(t.TempDir(), "views.jsonl")
		if err := run(in, out); err != nil {
			t.Fatalf("%s: %v", language, err)
		}
		if got := readViews(t, out); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %v, want %v", language, got, want)
		}
	}
}

func readViews(t *testing.T, path string) map[window]int {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	views := map[window]int{}
	for rows := json.NewDecoder(bytes.NewReader(text)); rows.More(); {
		var row struct {
			window
			Views int
		}
		if err := rows.Decode(&row); err != nil {
			t.Fatal(err)
		}
		if _, seen := views[row.window]; seen {
			t.Errorf("%v has two rows", row.window)
		}
		views[row.window] = row.Views
	}
	return views
}

// The sample has views on both sides of a window's edge, two that are out of order, and one that is late.
func TestSample(t *testing.T) {
	expectViews(t, "events.jsonl", map[window]int{
		{"2025-01-01 00:00:00", "shoes"}: 3,
		{"2025-01-01 00:00:00", "tea"}:   1,
		{"2025-01-01 00:00:10", "tea"}:   3,
		{"2025-01-01 00:00:20", "bikes"}: 1,
	})
}

func TestGeneratedEvents(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	start := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	var events bytes.Buffer
	want := map[window]int{}
	for i := 0; i < 50_000; i++ {
		at := start.Add(time.Duration(3*i-random.Intn(2000)) * time.Millisecond)
		ad, kind := fmt.Sprint("ad-", random.Intn(100)), []string{"view", "click", "purchase"}[random.Intn(3)]
		// The benchmark's own generator writes the time in quotes.
		fmt.Fprintf(&events, `{"ad_id":%q,"event_type":%q,"event_time":"%d"}`+"\n", ad, kind, at.UnixMilli())
		if kind == "view" {
			want[window{at.Truncate(10 * time.Second).Format("2006-01-02 15:04:05"), ad}]++
		}
	}
	in := filepath.Join(t.TempDir(), "events.jsonl")
	if err := os.WriteFile(in, events.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	expectViews(t, in, want)
}
