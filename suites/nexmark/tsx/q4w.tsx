// q4 by the minute: the mean winning price per category and per minute in which the auctions expire.
import { Aggregate, Pipeline, TumbleWindow } from "@isotope/dsl";

import { Results } from "./lib/streams";
import { WinningBids } from "./lib/winning-bids";

export default (
  <Pipeline name="q4w">
    <WinningBids by="category">
      <TumbleWindow size="1min" on="expires">
        <Aggregate groupBy="category" select={{ avg_price: "AVG(price)" }}>
          <Results />
        </Aggregate>
      </TumbleWindow>
    </WinningBids>
  </Pipeline>
);
