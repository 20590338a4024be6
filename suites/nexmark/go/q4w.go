// q4 by the minute: the mean winning price per category and per minute in which the auctions expire.

package main

import (
	"time"

	"assay/isotope"
)

func init() { queries["q4w"] = q4w }

func q4w(p *isotope.Pipeline) {
	winningBids(p, "category").
		TumbleWindow(time.Minute, "expires").
		GroupBy("category").
		Aggregate(isotope.Expr("AVG(price)").As("avg_price")).
		To(results(p))
}
