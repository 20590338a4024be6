// Runs pipelines on the real engine: its figures, its errors, and stopping it.

package isotope_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"assay/isotope"
)

// Without ISOTOPE_BIN, the tests use this checkout's engine.
func TestMain(m *testing.M) {
	if built, err := filepath.Abs("../../../build/bin/isotope"); err == nil && os.Getenv("ISOTOPE_BIN") == "" {
		os.Setenv("ISOTOPE_BIN", built)
	}
	os.Exit(m.Run())
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func copyClicks(path string, sink isotope.Sink) *isotope.Pipeline {
	p := isotope.New("copy")
	p.From(isotope.FileSource{Path: path, Schema: click}).To(sink)
	return p
}

func manyClicks(t *testing.T, count int) string {
	var rows strings.Builder
	for i := 0; i < count; i++ {
		fmt.Fprintf(&rows, `{"page":"/","ms":%d,"at":"2025-01-01 00:00:00"}`+"\n", i)
	}
	return writeFile(t, filepath.Join(t.TempDir(), "many.jsonl"), rows.String())
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestRunReportsFiguresAndWarnings(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	var rows, warnings bytes.Buffer
	p := &isotope.Pipeline{Parallelism: 3, Params: isotope.Params{"szie": "1s"}}
	p.Engine = isotope.Engine{Stdout: &rows, Stderr: &warnings, Digest: true}
	strict := click.WithWatermark(isotope.Watermark{Column: "at"})
	p.From(isotope.FileSource{Path: clicks.Path, Schema: strict}).
		TumbleWindow(time.Second, "at").
		Aggregate(isotope.Expr("COUNT(*)").As("n")).
		To(isotope.ConsoleSink{})

	stats, err := p.Run(context.Background())
	if err != nil || stats.RowsIn != 5 || stats.RowsOut != 4 || stats.LateRows != 1 || stats.Threads != 3 ||
		stats.Elapsed <= 0 || stats.Digest == "" || strings.Count(rows.String(), "\n") != 4 {
		t.Errorf("got %+v, %v and the rows\n%s", stats, err, &rows)
	}
	for _, want := range []string{`never reads the parameter "szie"`, "1 late row"} {
		if !strings.Contains(warnings.String(), want) {
			t.Errorf("the warnings %q lack %q", &warnings, want)
		}
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("the run left %v behind", left)
	}
}

func TestOddNamesAndTextStayWhatTheyAre(t *testing.T) {
	in := writeFile(t, filepath.Join(t.TempDir(), "-it's $a file"), `{"case":"x' OR 'a'='a","a`+"`"+` b":1}`+"\n"+`{"case":"y"}`)
	var rows bytes.Buffer
	p := &isotope.Pipeline{Engine: isotope.Engine{Stdout: &rows}}
	p.From(isotope.FileSource{Path: in, Schema: isotope.NewSchema(isotope.String("case"), isotope.Int("a` b"))}).
		Filter(isotope.Ident("case") + " = " + isotope.Quote("x' OR 'a'='a")).
		Map(isotope.Col("a` b")).
		To(isotope.ConsoleSink{})
	if _, err := p.Run(context.Background()); err != nil || rows.String() != "{\"a` b\":1}\n" {
		t.Errorf("got %q and %v", &rows, err)
	}
}

func TestTheEngineBlamesTheStep(t *testing.T) {
	p := isotope.New("typo")
	start := thisLine()
	p.From(clicks).
		Map(isotope.Col("page")).
		Filter("ms > 1").
		To(isotope.ConsoleSink{})
	_, err := p.Run(context.Background())
	expectMistake(t, err, "run_test.go", start+3, `unknown column "ms"`)
}

func TestBadInputIsAnEngineError(t *testing.T) {
	in := writeFile(t, filepath.Join(t.TempDir(), "bad.jsonl"), "{}\n{oops\n")
	p := isotope.New("bad")
	p.From(isotope.FileSource{Path: in, Schema: isotope.NewSchema(isotope.Int("a"))}).To(isotope.ConsoleSink{})
	p.Engine.Discard = true
	_, err := p.Run(context.Background())
	var failure *isotope.EngineError
	if !errors.As(err, &failure) || failure.ExitCode != 2 || !strings.Contains(failure.Message, "bad.jsonl:2") {
		t.Errorf("got %v", err)
	}
}

func TestExplain(t *testing.T) {
	text, err := copyClicks("no such file", isotope.ConsoleSink{}).Explain(context.Background())
	if err != nil || !strings.Contains(text, "no such file") {
		t.Errorf("got %q and %v", text, err)
	}
}

func TestAMissingEngineIsNamed(t *testing.T) {
	p := copyClicks(clicks.Path, isotope.ConsoleSink{})
	p.Engine.Path = filepath.Join(t.TempDir(), "absent")
	if _, err := p.Run(context.Background()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestAFailedWriterEndsTheRun(t *testing.T) {
	p := copyClicks(manyClicks(t, 20_000), isotope.ConsoleSink{})
	p.Engine.Stdout = writerFunc(func([]byte) (int, error) { return 0, io.ErrShortWrite })
	if _, err := p.Run(context.Background()); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
}

func TestACancelledRunResumesFromItsCheckpoint(t *testing.T) {
	const total = 100_000
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	p := copyClicks(manyClicks(t, total), isotope.ConsoleSink{})
	p.Parallelism = 1
	lines := 0
	p.Engine = isotope.Engine{StateDir: t.TempDir(), Flags: []string{"--batch-bytes=4096"}}
	p.Engine.Stdout = writerFunc(func(data []byte) (int, error) {
		if ctx.Err() == nil {
			// The full pipe holds the engine far from the end of its input while the signal is on its way.
			cancel()
			time.Sleep(300 * time.Millisecond)
		}
		lines += bytes.Count(data, []byte("\n"))
		return len(data), nil
	})

	stats, err := p.Run(ctx)
	if !errors.Is(err, context.Canceled) || !stats.Stopped || lines >= total {
		t.Fatalf("got %+v and %v after %d rows", stats, err, lines)
	}
	stats, err = p.Run(context.Background())
	if err != nil || !stats.Restored || lines != total {
		t.Errorf("got %+v and %v after %d rows", stats, err, lines)
	}
}

func TestASignalFromOutsideIsNoSuccess(t *testing.T) {
	p := copyClicks(manyClicks(t, 100_000), isotope.ConsoleSink{})
	p.Parallelism = 1
	p.Engine.Path = writeFile(t, filepath.Join(t.TempDir(), "engine"),
		"#!/bin/sh\necho $$ >\"$0.pid\"\nexec \"$ISOTOPE_BIN\" \"$@\"\n")
	var once sync.Once
	p.Engine.Stdout = writerFunc(func(data []byte) (n int, err error) {
		once.Do(func() { err = exec.Command("sh", "-c", `kill "$(cat "$0")"`, p.Engine.Path+".pid").Run() })
		return len(data), err
	})
	if stats, err := p.Run(context.Background()); !errors.Is(err, isotope.ErrStopped) || stats.RowsIn == 0 {
		t.Errorf("got %+v and %v", stats, err)
	}
}

func TestAnEngineThatWillNotStopIsKilled(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	p := copyClicks(clicks.Path, isotope.ConsoleSink{})
	p.Engine = isotope.Engine{
		Path:        writeFile(t, filepath.Join(t.TempDir(), "deaf"), "#!/bin/sh\ntrap '' TERM\necho ready\nexec sleep 3600\n"),
		Stdout:      writerFunc(func(data []byte) (int, error) { cancel(); return len(data), nil }),
		StopTimeout: time.Millisecond,
	}
	if _, err := p.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestNothingStartsOnceTheContextIsDone(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	out := filepath.Join(t.TempDir(), "out")
	_, err := copyClicks(clicks.Path, isotope.FileSink{Path: out}).Run(ctx)
	if _, missing := os.Stat(out); !errors.Is(err, context.Canceled) || missing == nil {
		t.Errorf("got %v, and %v for the output", err, missing)
	}
}

// The program and the commands come from the README itself, so they cannot go stale.
func TestTheReadmeWorksFromAnotherModule(t *testing.T) {
	readme, err := os.ReadFile("README.md")
	if err != nil {
		t.Fatal(err)
	}
	block := func(language string) string {
		_, rest, _ := strings.Cut(string(readme), "```"+language+"\n")
		code, _, _ := strings.Cut(rest, "```")
		return code
	}
	checkout, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "main.go"), block("go"))
	writeFile(t, filepath.Join(folder, "clicks.jsonl"), `{"page":"/a","ms":201,"at":"2025-01-01 00:00:01"}`)

	cmd := exec.Command("sh", "-ec", block("sh"))
	cmd.Dir, cmd.Env = folder, append(os.Environ(), "ASSAY="+checkout, "GOPROXY=off")
	if said, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(said, []byte(`"page":"/a","hits":1}`)) {
		t.Errorf("%v\n%s", err, said)
	}
}
