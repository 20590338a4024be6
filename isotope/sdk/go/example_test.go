// The examples of the package's documentation, which run on the real engine.

package isotope_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"time"

	"assay/isotope"
)

var click = isotope.NewSchema(isotope.String("page"), isotope.BigInt("ms"), isotope.Timestamp("at")).
	WithWatermark(isotope.Watermark{Column: "at", Delay: 4 * time.Second})

var clicks = isotope.FileSource{Path: "testdata/clicks.jsonl", Schema: click}

func Example() {
	click := isotope.NewSchema(isotope.String("page"), isotope.BigInt("ms"), isotope.Timestamp("at")).
		WithWatermark(isotope.Watermark{Column: "at", Delay: 4 * time.Second})

	p := isotope.New("slow-pages")
	p.From(isotope.FileSource{Path: "testdata/clicks.jsonl", Schema: click}).
		Filter("ms > 200").
		TumbleWindow(10*time.Second, "at").
		GroupBy("page").
		Aggregate(isotope.Expr("COUNT(*)").As("hits"), isotope.Expr("MAX(ms)").As("worst")).
		To(isotope.ConsoleSink{})

	if _, err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Unordered output:
	// {"window_start":"2025-01-01 00:00:00","window_end":"2025-01-01 00:00:10","page":"/cart","hits":2,"worst":900}
	// {"window_start":"2025-01-01 00:00:10","window_end":"2025-01-01 00:00:20","page":"/home","hits":1,"worst":250}
}

// Which page was opened within three seconds of a slow one?
func ExampleStream_IntervalJoin() {
	p := isotope.New("next-page")
	all := p.From(clicks)
	all.Filter("ms > 800").
		IntervalJoin(all, isotope.IntervalJoin{
			On:   "left.page <> right.page",
			From: isotope.Offset(0),
			To:   isotope.Offset(3 * time.Second),
		}).
		Map(isotope.Expr("left.page").As("slow"), isotope.Expr("right.page").As("next")).
		To(isotope.ConsoleSink{})

	if _, err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output: {"slow":"/cart","next":"/help"}
}

// The slowest click of each window.
func ExampleStream_TopN() {
	p := isotope.New("slowest")
	p.From(clicks).
		TumbleWindow(10*time.Second, "at").
		TopN(isotope.TopN{OrderBy: []isotope.SortKey{isotope.Desc("ms")}, N: 1}).
		Map(isotope.Col("window_end"), isotope.Col("ms")).
		To(isotope.ConsoleSink{})

	if _, err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Unordered output:
	// {"window_end":"2025-01-01 00:00:10","ms":900}
	// {"window_end":"2025-01-01 00:00:20","ms":250}
}

func ExamplePipeline_Run() {
	p := isotope.New("count")
	p.From(clicks).Filter("ms > 200").To(isotope.ConsoleSink{})
	p.Engine.Discard = true

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	stats, err := p.Run(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(stats.RowsOut, "of", stats.RowsIn)
	// Output: 3 of 5
}

func ExamplePipeline_Check() {
	p := isotope.New("typo")
	p.From(clicks).Filter("pgae = '/home'").To(isotope.ConsoleSink{})

	var mistake *isotope.Error
	if errors.As(p.Check(context.Background()), &mistake) {
		fmt.Println(mistake.File)
		fmt.Println(mistake.Message)
	}
	// Output:
	// example_test.go
	// <Filter>, condition "pgae = '/home'": unknown column "pgae"; did you mean "page"? (the columns here: page, ms, at)
}

func ExampleParams() {
	p := isotope.New("one-page")
	flags := flag.NewFlagSet("one-page", flag.ContinueOnError)
	flags.Var(&p.Params, "set", "`NAME=VALUE`")
	if err := flags.Parse([]string{"--set", "page=/help"}); err != nil {
		log.Fatal(err)
	}

	p.From(clicks).Filter("page = " + isotope.Quote(p.Param("page", "/home"))).To(isotope.ConsoleSink{})
	if _, err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output: {"page":"/help","ms":80,"at":"2025-01-01 00:00:07"}
}

func ExampleInterval() {
	fmt.Println("at + " + isotope.Interval(1500*time.Millisecond))
	// Output: at + INTERVAL '1.5' SECOND
}
