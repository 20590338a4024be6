// Monitor new users: the people who opened an auction in the window in which they registered.

package main

import (
	"time"

	"assay/isotope"
)

func init() { queries["q8"] = q8 }

func q8(p *isotope.Pipeline) {
	size := p.DurationParam("tumble_size", 10*time.Second)
	newcomers := persons(p).TumbleWindow(size, "dateTime").GroupBy("id", "name").Aggregate()
	sellers := auctions(p).TumbleWindow(size, "dateTime").GroupBy("seller").Aggregate()

	newcomers.
		Join(sellers, isotope.Join{
			On: "left.id = right.seller AND left.window_start = right.window_start AND left.window_end = right.window_end",
		}).
		Map(isotope.Col("left.id"), isotope.Col("left.name"), isotope.Expr("left.window_start").As("starttime")).
		To(results(p))
}
