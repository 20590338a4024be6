// Holds each query's plan to that of its TSX twin, byte for byte.

package main

import (
	"context"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

const tsxCompiler = "../../../isotope/sdk/ts/dist/cli.js"

// Between them, these take every branch of streams.go and change every parameter.
var settings = map[string][]string{
	"defaults": nil,
	"files": {
		`person=it's "p".jsonl`, "auction=<a>&é", `bid=b\ids`, "out=o=1", "disorder=1500ms",
		"window_size=600s", "slide=5 MINUTE", "top_n=3", "tumble_size=0.5h", "gap=2500ms",
	},
	"kafka": {"kafka=127.0.0.1:1", "bid=offers", "bounded=no", "out_topic=answers", "disorder=0ms"},
}

var locations = regexp.MustCompile(`(?s),\n  "locations": \[.*\]`)

func TestEveryQueryHasATwin(t *testing.T) {
	files, err := filepath.Glob("../tsx/*.tsx")
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, file := range files {
		want = append(want, strings.TrimSuffix(filepath.Base(file), ".tsx"))
	}
	if got := queryNames(); !reflect.DeepEqual(got, want) {
		t.Errorf("Go has %v, and TSX has %v", got, want)
	}
}

func TestPlansAreByteIdentical(t *testing.T) {
	for _, query := range queryNames() {
		for name, values := range settings {
			query, values := query, values
			t.Run(query+"/"+name, func(t *testing.T) {
				t.Parallel()
				comparePlans(t, query, values)
			})
		}
	}
}

func comparePlans(t *testing.T, query string, values []string) {
	var options []string
	for _, value := range values {
		options = append(options, "--set="+value)
	}
	var fromGo strings.Builder
	if err := act(context.Background(), append([]string{"compile", query}, options...), &fromGo); err != nil {
		t.Fatal(err)
	}
	fromTSX, err := exec.Command("node", append([]string{tsxCompiler, "../tsx/" + query + ".tsx"}, options...)...).
		CombinedOutput()
	if err != nil {
		t.Fatalf("the TSX SDK (make sdk): %v\n%s", err, fromTSX)
	}
	got, want := locations.ReplaceAllString(fromGo.String(), ""), locations.ReplaceAllString(string(fromTSX), "")
	if got != want {
		t.Errorf("Go gives\n%s\nTSX gives\n%s", got, want)
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		"compile":                      "usage:",
		"compile q9":                   `unknown query "q9"`,
		"build q5":                     `unknown command "build"`,
		"compile q5 top_n=3":           `unexpected argument "top_n=3"`,
		"compile q5 --set top_n":       "expected NAME=VALUE",
		"compile q5 --set top_n=three": `parameter "top_n" must be a whole number, not "three"`,
	} {
		var out strings.Builder
		err := act(context.Background(), strings.Fields(args), &out)
		if err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("%s: printed %q and returned %v; want the error %q", args, out.String(), err, want)
		}
	}
}
