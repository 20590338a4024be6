// Currency conversion: every bid, with its price turned from dollars into euros.
import { Map, Pipeline } from "@isotope/dsl";

import { Bids, Results } from "./lib/streams";

export default (
  <Pipeline name="q1">
    <Bids>
      <Map
        select={{
          auction: "auction",
          bidder: "bidder",
          price: "0.908 * price",
          dateTime: "dateTime",
          extra: "extra",
        }}
      >
        <Results />
      </Map>
    </Bids>
  </Pipeline>
);
