// User sessions: the number of bids in each of a bidder's runs with no pause longer than gap.

package main

import (
	"time"

	"assay/isotope"
)

func init() { queries["q11"] = q11 }

func q11(p *isotope.Pipeline) {
	bids(p).
		SessionWindow(p.DurationParam("gap", 10*time.Second), "dateTime").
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
