// Selection: the bids on auctions whose id is a multiple of 123.

package main

import "assay/isotope"

func init() { queries["q2"] = q2 }

func q2(p *isotope.Pipeline) {
	bids(p).
		Filter("MOD(auction, 123) = 0").
		Map(isotope.Col("auction"), isotope.Col("price")).
		To(results(p))
}
