// The step that q4, q4w and q6 start from.

package main

import "assay/isotope"

// winningBids is each auction's highest bid between its start and its expiry: id, expires, the by column,
// and price. Grouping by expires lets the engine free an auction once the watermark has passed it.
func winningBids(p *isotope.Pipeline, by string) *isotope.Stream {
	return auctions(p).
		IntervalJoin(bids(p), isotope.IntervalJoin{
			On:   "left.id = right.auction",
			From: isotope.At("left.dateTime"),
			To:   isotope.At("left.expires"),
		}).
		Map(
			isotope.Col("left.id"),
			isotope.Col("left.expires"),
			isotope.Col("left."+by),
			isotope.Expr("right.price").As("bid"),
		).
		GroupBy("id", "expires", by).
		Aggregate(isotope.Expr("MAX(bid)").As("price"))
}
