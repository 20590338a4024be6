// Average selling price by seller: the mean winning price of each seller's last ten auctions.
import { Aggregate, Pipeline, TopN } from "@isotope/dsl";

import { Results } from "./lib/streams";
import { WinningBids } from "./lib/winning-bids";

export default (
  <Pipeline name="q6">
    <WinningBids by="seller">
      <TopN partitionBy="seller" orderBy={{ expires: "DESC", id: "DESC" }} n={10}>
        <Aggregate groupBy="seller" select={{ avg_price: "AVG(price)" }}>
          <Results />
        </Aggregate>
      </TopN>
    </WinningBids>
  </Pipeline>
);
