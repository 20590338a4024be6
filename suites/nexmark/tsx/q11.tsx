// User sessions: the number of bids in each of a bidder's runs with no pause longer than 10 s.
import { Aggregate, Map, Pipeline, SessionWindow } from "@isotope/dsl";

import { Bids, Results } from "./lib/streams";

export default (
  <Pipeline name="q11">
    <Bids>
      <SessionWindow gap="10s" on="dateTime">
        <Aggregate groupBy="bidder" select={{ bid_count: "COUNT(*)" }}>
          <Map
            select={{
              bidder: "bidder",
              bid_count: "bid_count",
              starttime: "window_start",
              endtime: "window_end",
            }}
          >
            <Results />
          </Map>
        </Aggregate>
      </SessionWindow>
    </Bids>
  </Pipeline>
);
