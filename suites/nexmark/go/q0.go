// Pass-through: every bid.

package main

import "assay/isotope"

func init() { queries["q0"] = q0 }

func q0(p *isotope.Pipeline) {
	bids(p).
		Map(
			isotope.Col("auction"),
			isotope.Col("bidder"),
			isotope.Col("price"),
			isotope.Col("dateTime"),
			isotope.Col("extra"),
		).
		To(results(p))
}
