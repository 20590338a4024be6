// Local item suggestion: who in Oregon, Idaho or California is selling in category 10?

package main

import "assay/isotope"

func init() { queries["q3"] = q3 }

func q3(p *isotope.Pipeline) {
	sellers := persons(p).Filter("state IN ('OR', 'ID', 'CA')")

	auctions(p).
		Filter("category = 10").
		Join(sellers, isotope.Join{On: "left.seller = right.id"}).
		Map(isotope.Col("right.name"), isotope.Col("right.city"), isotope.Col("right.state"), isotope.Col("left.id")).
		To(results(p))
}
