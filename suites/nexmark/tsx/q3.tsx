// Local item suggestion: who in Oregon, Idaho or California is selling in category 10?
import { Filter, Join, Map, Pipeline } from "@isotope/dsl";

import { Auctions, Persons, Results } from "./lib/streams";

const auctions = (
  <Auctions>
    <Filter condition="category = 10" />
  </Auctions>
);

const sellers = (
  <Persons>
    <Filter condition="state IN ('OR', 'ID', 'CA')" />
  </Persons>
);

export default (
  <Pipeline name="q3">
    <Join left={auctions} right={sellers} on="left.seller = right.id">
      <Map select={{ name: "right.name", city: "right.city", state: "right.state", id: "left.id" }}>
        <Results />
      </Map>
    </Join>
  </Pipeline>
);
