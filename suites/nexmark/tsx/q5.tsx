// Hot items: the auctions with the most bids in each sliding window, ties kept.
import { Aggregate, param, Pipeline, SlideWindow, TopN } from "@isotope/dsl";

import { Bids, Results } from "./lib/streams";

export default (
  <Pipeline name="q5">
    <Bids>
      <SlideWindow size={param("window_size", "10s")} slide={param("slide", "2s")} on="dateTime">
        <Aggregate groupBy="auction" select={{ num: "COUNT(*)" }}>
          <TopN
            partitionBy={["window_start", "window_end"]}
            orderBy={{ num: "DESC" }}
            n={param("top_n", 1)}
            ties
          >
            <Results />
          </TopN>
        </Aggregate>
      </SlideWindow>
    </Bids>
  </Pipeline>
);
