// Selection: the bids on auctions whose id is a multiple of 123.
import { Filter, Map, Pipeline } from "@isotope/dsl";

import { Bids, Results } from "./lib/streams";

export default (
  <Pipeline name="q2">
    <Bids>
      <Filter condition="MOD(auction, 123) = 0">
        <Map select={{ auction: "auction", price: "price" }}>
          <Results />
        </Map>
      </Filter>
    </Bids>
  </Pipeline>
);
