// Highest bid: the bids at the top price of each window.
import { Aggregate, IntervalJoin, Map, param, Pipeline, TumbleWindow } from "@isotope/dsl";

import { Bids, Results } from "./lib/streams";

const columns = {
  auction: "auction",
  bidder: "bidder",
  price: "price",
  dateTime: "dateTime",
  extra: "extra",
};

const bids = <Map select={columns} />;

const maxima = (
  <TumbleWindow size={param("tumble_size", "10s")} on="dateTime">
    <Aggregate select={{ max_price: "MAX(price)" }} />
  </TumbleWindow>
);

export default (
  <Pipeline name="q7">
    {/* Both sides of the join come from one pass over the bids. */}
    <Bids>
      {maxima}
      {bids}
    </Bids>
    <IntervalJoin
      left={maxima}
      right={bids}
      on="left.max_price = right.price"
      interval={{ from: "left.window_start", to: "left.window_end" }}
    >
      <Map select={columns}>
        <Results />
      </Map>
    </IntervalJoin>
  </Pipeline>
);
