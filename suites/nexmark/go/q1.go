// Currency conversion: every bid, with its price turned from dollars into euros.

package main

import "assay/isotope"

func init() { queries["q1"] = q1 }

func q1(p *isotope.Pipeline) {
	bids(p).
		Map(
			isotope.Col("auction"),
			isotope.Col("bidder"),
			isotope.Expr("0.908 * price").As("price"),
			isotope.Col("dateTime"),
			isotope.Col("extra"),
		).
		To(results(p))
}
