// Command yahoo runs the Yahoo Streaming Benchmark's pipeline: the number of views of each ad in each 10 s
// window.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"time"

	"assay/isotope"
)

var adEvent = isotope.NewSchema(
	isotope.String("user_id"),
	isotope.String("page_id"),
	isotope.String("ad_id"),
	isotope.String("ad_type"),
	isotope.String("event_type"),
	isotope.BigInt("event_time"), // epoch milliseconds
	isotope.String("ip_address"),
)

func countViews(params isotope.Params) *isotope.Pipeline {
	p := &isotope.Pipeline{Name: "yahoo", Params: params}
	watermark := isotope.Watermark{Column: "event_time", Delay: p.DurationParam("disorder", 2*time.Second)}

	p.From(isotope.FileSource{Path: p.Param("in", "events.jsonl"), Schema: adEvent.WithWatermark(watermark)}).
		Filter("event_type = 'view'").
		TumbleWindow(p.DurationParam("window_size", 10*time.Second), "event_time").
		GroupBy("ad_id").
		Aggregate(isotope.Expr("COUNT(*)").As("views")).
		To(isotope.FileSink{Path: p.Param("out", "views.jsonl")})
	return p
}

func main() {
	var params isotope.Params
	flag.Var(&params, "set", "`NAME=VALUE`, for the parameter in, out, window_size or disorder")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	stats, err := countViews(params).Run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	fmt.Printf("%d events in, %d counts out, %d late\n", stats.RowsIn, stats.RowsOut, stats.LateRows)
}
