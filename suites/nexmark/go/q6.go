// Average selling price by seller: the mean winning price of each seller's last ten auctions.

package main

import "assay/isotope"

func init() { queries["q6"] = q6 }

func q6(p *isotope.Pipeline) {
	winningBids(p, "seller").
		TopN(isotope.TopN{
			PartitionBy: []string{"seller"},
			OrderBy:     []isotope.SortKey{isotope.Desc("expires"), isotope.Desc("id")},
			N:           10,
		}).
		GroupBy("seller").
		Aggregate(isotope.Expr("AVG(price)").As("avg_price")).
		To(results(p))
}
