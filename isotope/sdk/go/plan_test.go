// The plans that the builder writes.

package isotope_test

import (
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"assay/isotope"
)

func planOf(t *testing.T, p *isotope.Pipeline) string {
	t.Helper()
	plan, err := p.Plan()
	if err != nil {
		t.Fatal(err)
	}
	return string(plan)
}

func everything(p *isotope.Pipeline) {
	wide := isotope.NewSchema(isotope.Boolean("a"), isotope.Int("b"), isotope.BigInt("c"), isotope.Double("d"),
		isotope.Decimal("e", 12, 2), isotope.String("f"), isotope.Timestamp("seen at"),
		isotope.TinyInt("g"), isotope.SmallInt("h"), isotope.Float("i"), isotope.Bytes("j"), isotope.Date("k"),
		isotope.Time("l"), isotope.Timestamp("m").Precision(6), isotope.TimestampLTZ("n"),
		isotope.Row("o", isotope.Array("a`b", isotope.Map("", isotope.String(""), isotope.Decimal("", 3, 1))), isotope.Int("c")))
	narrow := isotope.NewSchema(isotope.Int("c"))
	watermark := isotope.Watermark{Column: "seen at", Delay: 250 * time.Millisecond, IdleTimeout: 48 * time.Hour}

	// The order of these two is not that of the plan.
	topic := p.From(isotope.KafkaSource{Topic: "t", BootstrapServers: "h:1", Schema: wide.WithWatermark(watermark),
		StartupMode: isotope.GroupOffsets, ConsumerGroup: "g", Bounded: p.BoolParam("bounded", false)})
	file := p.From(isotope.FileSource{Path: p.RequiredParam("in"), Schema: wide})

	latest := file.Union(topic, file).
		Filter("d < " + strconv.FormatFloat(p.FloatParam("limit", 0.5), 'f', -1, 64) + ` AND f <> '<"é">'`).
		Union().
		Deduplicate(isotope.Deduplicate{Key: []string{"b", "c"}, Order: isotope.ProcTime, Keep: isotope.KeepLast})
	best := topic.
		IntervalJoin(topic, isotope.IntervalJoin{On: "x", Type: isotope.LeftJoin,
			From: isotope.Offset(-90 * time.Second), To: isotope.Offset(0)}).
		SlideWindow(2*time.Hour, time.Hour, "t").
		TopN(isotope.TopN{PartitionBy: []string{"b"}, OrderBy: []isotope.SortKey{isotope.Desc("c"), isotope.Asc("b")},
			N: p.IntParam("n", 2), Ties: true})

	joined := latest.Join(best, isotope.Join{On: "y", Type: isotope.AntiJoin, StateTTL: 36 * time.Hour})
	joined.To(isotope.ConsoleSink{Schema: narrow})
	joined.SessionWindow(time.Minute, "t").GroupBy("b").Aggregate(isotope.Expr("COUNT(*)").As("n")).
		To(isotope.KafkaSink{Topic: "u", BootstrapServers: "h:2", KeyBy: []string{"b"}})
	joined.TumbleWindow(5*time.Millisecond, "t").Map(isotope.Col("right.c"), isotope.Col("null"), isotope.Col("a`b")).
		To(isotope.FileSink{Path: "out", Schema: narrow})

	changes := p.From(isotope.KafkaSource{Topic: "c", Format: isotope.DebeziumJSON, Schema: narrow, PrimaryKey: []string{"c"},
		FormatOptions: isotope.FormatOptions{"schema-include": "true"}, KeyField: "c",
		StartupMode: isotope.FromTimestamp, StartupTimestamp: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)})
	table := p.From(isotope.FileSource{Path: "table", Format: isotope.CSV, Schema: narrow,
		FormatOptions: isotope.FormatOptions{"quote-character": "'", "field-delimiter": ";"}})
	topic.TemporalJoin(changes, isotope.TemporalJoin{On: "v", Type: isotope.LeftJoin}).
		LookupJoin(table, isotope.LookupJoin{On: "w"}).
		To(isotope.KafkaSink{Topic: "v", Format: isotope.CSV, KeyBy: []string{"f"}, KeyFormat: isotope.Raw})
}

func TestEveryPropertyIsWrittenAsTSXWritesIt(t *testing.T) {
	p := &isotope.Pipeline{Name: "all", Parallelism: 3, Checkpoint: 1500 * time.Millisecond,
		Params: isotope.Params{"in": "rows", "n": "1_000", "unread": "1"}}
	everything(p)
	twin, err := exec.Command("node", "../ts/dist/cli.js", "testdata/everything.tsx", "--set=in=rows", "--set=n=1_000").
		CombinedOutput()
	if err != nil {
		t.Fatalf("the TSX SDK (make sdk): %v\n%s", err, twin)
	}
	got, _, _ := strings.Cut(planOf(t, p), `"locations"`)
	want, _, _ := strings.Cut(string(twin), `"locations"`)
	if got != want {
		t.Errorf("Go gives\n%s\nTSX gives\n%s", got, want)
	}
}

func TestLaterChangesToASliceDoNotReachThePlan(t *testing.T) {
	fields, keys, columns := []isotope.Field{isotope.Int("a")}, []string{"a"}, []isotope.Column{isotope.Col("a")}
	schema := isotope.NewSchema(fields...)
	fields[0] = isotope.Int("changed")
	var p isotope.Pipeline
	groups := p.From(isotope.FileSource{Path: "in", Schema: schema}).
		Deduplicate(isotope.Deduplicate{Key: keys}).Map(columns...).GroupBy(keys...)
	keys[0], columns[0] = "changed", isotope.Col("changed")
	groups.Aggregate().To(isotope.ConsoleSink{})
	if plan := planOf(t, &p); strings.Contains(plan, "changed") {
		t.Error(plan)
	}
}

func TestAnUnfinishedPipelineCanBeFinished(t *testing.T) {
	var p isotope.Pipeline
	stream := p.From(clicks)
	if _, err := p.Plan(); err == nil {
		t.Error("a pipeline with no sink has a plan")
	}
	stream.To(isotope.ConsoleSink{})
	if plan := planOf(t, &p); plan != planOf(t, &p) || len(regexp.MustCompile(`"plan_test.go:\d+"`).FindAllString(plan, -1)) != 2 {
		t.Errorf("want the same plan twice, with two locations, not %s", plan)
	}
}

func TestDurationParams(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"50ms": 50 * time.Millisecond, "10 SECOND": 10 * time.Second, "10min": 10 * time.Minute,
		"1m30s": 90 * time.Second, "0.29 hours": 1044 * time.Second, "-2d": -48 * time.Hour, "0s": 0,
	} {
		p := isotope.Pipeline{Params: isotope.Params{"d": text}}
		if got := p.DurationParam("d", time.Hour); got != want || p.Err() != nil {
			t.Errorf("%q gives %v and %v, want %v", text, got, p.Err(), want)
		}
	}
}
