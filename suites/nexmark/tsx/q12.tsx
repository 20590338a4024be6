// Processing-time windows: the number of bids by each bidder in each window of the clock.
import { Aggregate, Map, param, Pipeline, TumbleWindow } from "@isotope/dsl";

import { Bids, Results } from "./lib/streams";

export default (
  <Pipeline name="q12">
    <Bids>
      <TumbleWindow size={param("window_size", "10s")} on="PROCTIME()">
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
      </TumbleWindow>
    </Bids>
  </Pipeline>
);
