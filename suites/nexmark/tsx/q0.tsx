// Pass-through: every bid.
import { Map, Pipeline } from "@isotope/dsl";

import { Bids, Results } from "./lib/streams";

export default (
  <Pipeline name="q0">
    <Bids>
      <Map
        select={{
          auction: "auction",
          bidder: "bidder",
          price: "price",
          dateTime: "dateTime",
          extra: "extra",
        }}
      >
        <Results />
      </Map>
    </Bids>
  </Pipeline>
);
