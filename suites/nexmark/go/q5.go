// Hot items: the auctions with the most bids in each sliding window, ties kept.

package main

import (
	"time"

	"assay/isotope"
)

func init() { queries["q5"] = q5 }

func q5(p *isotope.Pipeline) {
	size := p.DurationParam("window_size", 10*time.Second)
	slide := p.DurationParam("slide", 2*time.Second)

	bids(p).
		SlideWindow(size, slide, "dateTime").
		GroupBy("auction").
		Aggregate(isotope.Expr("COUNT(*)").As("num")).
		TopN(isotope.TopN{
			PartitionBy: []string{"window_start", "window_end"},
			OrderBy:     []isotope.SortKey{isotope.Desc("num")},
			N:           p.IntParam("top_n", 1),
			Ties:        true,
		}).
		To(results(p))
}
