// Average price for a category: the mean winning price in each.
import { Aggregate, Pipeline } from "@isotope/dsl";

import { Results } from "./lib/streams";
import { WinningBids } from "./lib/winning-bids";

export default (
  <Pipeline name="q4">
    <WinningBids by="category">
      <Aggregate groupBy="category" select={{ avg_price: "AVG(price)" }}>
        <Results />
      </Aggregate>
    </WinningBids>
  </Pipeline>
);
