// The step that q4, q4w and q6 start from.
import { Aggregate, type Downstream, IntervalJoin, Map } from "@isotope/dsl";

import { Auctions, Bids } from "./streams";

/**
 * Each auction's highest bid between its start and its expiry: id, expires, the `by` column, and price.
 * Grouping by `expires` lets the engine free an auction once the watermark has passed it.
 */
export function WinningBids({ by, children }: Downstream & { by: "category" | "seller" }) {
  return (
    <IntervalJoin
      left={<Auctions />}
      right={<Bids />}
      on="left.id = right.auction"
      interval={{ from: "left.dateTime", to: "left.expires" }}
    >
      <Map select={{ id: "left.id", expires: "left.expires", [by]: `left.${by}`, bid: "right.price" }}>
        <Aggregate groupBy={["id", "expires", by]} select={{ price: "MAX(bid)" }}>
          {children}
        </Aggregate>
      </Map>
    </IntervalJoin>
  );
}
