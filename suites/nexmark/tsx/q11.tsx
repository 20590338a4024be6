// User sessions: the number of bids in each of a bidder's runs with no pause longer than `gap`.
import { Aggregate, Map, param, Pipeline, SessionWindow } from "@isotope/dsl";

import { Bids, Results } from "./lib/streams";

export default (
  <Pipeline name="q11">
    <Bids>
      <SessionWindow gap={param("gap", "10s")} on="dateTime">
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
