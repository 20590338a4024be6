// Average price for a category: the mean winning price in each.

package main

import "assay/isotope"

func init() { queries["q4"] = q4 }

func q4(p *isotope.Pipeline) {
	winningBids(p, "category").
		GroupBy("category").
		Aggregate(isotope.Expr("AVG(price)").As("avg_price")).
		To(results(p))
}
