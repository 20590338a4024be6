// Processing-time windows: the number of bids by each bidder in each window of the clock.

package main

import (
	"time"

	"assay/isotope"
)

func init() { queries["q12"] = q12 }

func q12(p *isotope.Pipeline) {
	bids(p).
		TumbleWindow(p.DurationParam("window_size", 10*time.Second), isotope.ProcTime).
		GroupBy("bidder").
		Aggregate(isotope.Expr("COUNT(*)").As("bid_count")).
		Map(
			isotope.Col("bidder"),
			isotope.Col("bid_count"),
			isotope.Expr("window_start").As("starttime"),
			isotope.Expr("window_end").As("endtime"),
		).
		To(results(p))
}
