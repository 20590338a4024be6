// Each mistake that the builder refuses, and the line that it blames.

package isotope_test

import (
	"errors"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	. "assay/isotope"
)

var unitless = click.WithWatermark(Watermark{Column: "at", Delay: 4})

// Each is on one line, which is the line that its error must name.
var mistakes = map[string]func(p *Pipeline, s *Stream){
	"<Filter>: the condition must not be empty":   func(_ *Pipeline, s *Stream) { s.Filter(" ") },
	"<Filter>: the condition is not UTF-8":        func(_ *Pipeline, s *Stream) { s.Filter("a = '\xff'") },
	"<Filter>: its rows reach no sink":            func(_ *Pipeline, s *Stream) { s.Filter("a") },
	"<Map>: it needs at least one column":         func(_ *Pipeline, s *Stream) { s.Map() },
	"<Map>: the expression of a must not be":      func(_ *Pipeline, s *Stream) { s.Map(Expr("").As("a")) },
	"a column name in GroupBy must not be empty":  func(_ *Pipeline, s *Stream) { s.GroupBy("").Aggregate() },
	"such as 10 * time.Second, not 10ns":          func(_ *Pipeline, s *Stream) { s.TumbleWindow(10, "at") },
	"the slide must be above 0, not 0s":           func(_ *Pipeline, s *Stream) { s.SlideWindow(time.Hour, 0, "at") },
	"the time column must not be empty":           func(_ *Pipeline, s *Stream) { s.SessionWindow(time.Hour, "") },
	"<Join>: an input is not a stream":            func(_ *Pipeline, s *Stream) { s.Join(nil, Join{On: "a"}) },
	`"semi" "anti"], not "outer"`:                 func(_ *Pipeline, s *Stream) { s.Join(s, Join{On: "a", Type: "outer"}) },
	"<IntervalJoin>: From is missing":             func(_ *Pipeline, s *Stream) { s.IntervalJoin(s, IntervalJoin{On: "a"}) },
	"From must be whole milliseconds":             func(_ *Pipeline, s *Stream) { s.IntervalJoin(s, IntervalJoin{On: "a", From: Offset(-5)}) },
	"belongs to another pipeline":                 func(_ *Pipeline, s *Stream) { s.Union(New("other").From(clicks)) },
	"<TopN>: OrderBy must not be empty":           func(_ *Pipeline, s *Stream) { s.TopN(TopN{N: 1}) },
	"<TopN>: N must be above 0, not 0":            func(_ *Pipeline, s *Stream) { s.TopN(TopN{OrderBy: []SortKey{Asc("a")}}) },
	"<Deduplicate>: Key must not be empty":        func(_ *Pipeline, s *Stream) { s.Deduplicate(Deduplicate{}) },
	"<KafkaSink>: Topic must not be empty":        func(_ *Pipeline, s *Stream) { s.To(KafkaSink{}) },
	"<Sink>: it is nil":                           func(_ *Pipeline, s *Stream) { s.To(nil) },
	`the precision of "a" must be from 1 to 38`:   func(_ *Pipeline, s *Stream) { s.To(ConsoleSink{Schema: NewSchema(Decimal("a", 39, 0))}) },
	`the scale of "a" must be from 0 to its`:      func(_ *Pipeline, s *Stream) { s.To(ConsoleSink{Schema: NewSchema(Decimal("a", 4, 5))}) },
	`in "a", the precision of "" must be from 0`:  func(_ *Pipeline, s *Stream) { s.To(ConsoleSink{Schema: NewSchema(Array("a", Time("").Precision(10)))}) },
	`Precision is for times, and "a" is INT`:      func(_ *Pipeline, s *Stream) { s.To(ConsoleSink{Schema: NewSchema(Int("a").Precision(3))}) },
	`the row "a" must have at least one field`:    func(_ *Pipeline, s *Stream) { s.To(ConsoleSink{Schema: NewSchema(Row("a"))}) },
	`"debezium-json"], not "avro"`:                func(_ *Pipeline, s *Stream) { s.To(ConsoleSink{Format: "avro"}) },
	`["inner" "left"], not "full"`:                func(_ *Pipeline, s *Stream) { s.LookupJoin(s, LookupJoin{On: "a", Type: FullJoin}) },
	"<Source>: it is nil":                         func(p *Pipeline, _ *Stream) { p.From(nil).Filter("a") },
	"<FileSource>: Path must not be empty":        func(p *Pipeline, _ *Stream) { p.From(&FileSource{}) },
	"Schema must have at least one column":        func(p *Pipeline, _ *Stream) { p.From(FileSource{Path: "a"}) },
	"Watermark.Delay must be whole":               func(p *Pipeline, _ *Stream) { p.From(FileSource{Path: "a", Schema: unitless}) },
	`parameter "in" has no default`:               func(p *Pipeline, _ *Stream) { p.RequiredParam("in") },
	`parameter "a" has two defaults: "1" and "2"`: func(p *Pipeline, _ *Stream) { _ = p.IntParam("a", 1) + p.IntParam("a", 2) },
	`text without "=", not "a=b"`:                 func(p *Pipeline, _ *Stream) { p.Param("a=b", "") },
	`must be a whole number, not "NaN"`:           func(p *Pipeline, _ *Stream) { p.IntParam("odd", 1) },
	`must be a number, not "NaN"`:                 func(p *Pipeline, _ *Stream) { p.FloatParam("odd", 1) },
	`must be true or false, not "NaN"`:            func(p *Pipeline, _ *Stream) { p.BoolParam("odd", true) },
	`must be a duration such as 10s, not "NaN"`:   func(p *Pipeline, _ *Stream) { p.DurationParam("odd", 0) },
	`such as 10s, not "999999d"`:                  func(p *Pipeline, _ *Stream) { p.DurationParam("long", 0) },
}

func expectMistake(t *testing.T, err error, file string, line int, message string) {
	t.Helper()
	var got *Error
	if !errors.As(err, &got) || got.File != file || got.Line != line || !strings.Contains(got.Message, message) {
		t.Errorf("got %v, want %q at %s:%d", err, message, file, line)
	}
}

func thisLine() int {
	_, _, line, _ := runtime.Caller(1)
	return line
}

func TestMistakesNameTheirLine(t *testing.T) {
	for message, mistake := range mistakes {
		p := &Pipeline{Params: Params{"odd": "NaN", "long": "999999d"}}
		stream := p.From(clicks)
		stream.To(ConsoleSink{})
		mistake(p, stream)
		_, err := p.Plan()
		entry := reflect.ValueOf(mistake).Pointer()
		_, line := runtime.FuncForPC(entry).FileLine(entry)
		expectMistake(t, err, "errors_test.go", line, message)
	}
}

func TestTheFirstMistakeOfAChainIsKept(t *testing.T) {
	p := New("chain")
	start := thisLine()
	p.From(clicks).
		Filter("ms > 0").
		TumbleWindow(-time.Second, "at").
		Map().
		To(ConsoleSink{})
	expectMistake(t, p.Err(), "errors_test.go", start+3, "<TumbleWindow>: the size must be above 0, not -1s")
}

func TestBadSettingsAreRefused(t *testing.T) {
	_, err := New("empty").Plan()
	expectMistake(t, err, "errors_test.go", thisLine()-1, "<Pipeline>: it is empty")

	for message, p := range map[string]*Pipeline{
		"Parallelism must be 0 or more, not -1": {Parallelism: -1},
		"Checkpoint must be whole milliseconds": {Checkpoint: 10},
	} {
		p.From(clicks).To(ConsoleSink{})
		_, err := p.Plan()
		expectMistake(t, err, "errors_test.go", thisLine()-1, message)
	}
}
