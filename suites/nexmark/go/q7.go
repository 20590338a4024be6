// Highest bid: the bids at the top price of each window.

package main

import (
	"time"

	"assay/isotope"
)

func init() { queries["q7"] = q7 }

func q7(p *isotope.Pipeline) {
	columns := []isotope.Column{
		isotope.Col("auction"),
		isotope.Col("bidder"),
		isotope.Col("price"),
		isotope.Col("dateTime"),
		isotope.Col("extra"),
	}

	// Both sides of the join come from one pass over the bids.
	all := bids(p)
	maxima := all.
		TumbleWindow(p.DurationParam("tumble_size", 10*time.Second), "dateTime").
		Aggregate(isotope.Expr("MAX(price)").As("max_price"))

	maxima.
		IntervalJoin(all.Map(columns...), isotope.IntervalJoin{
			On:   "left.max_price = right.price",
			From: isotope.At("left.window_start"),
			To:   isotope.At("left.window_end"),
		}).
		Map(columns...).
		To(results(p))
}
