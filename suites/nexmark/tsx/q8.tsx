// Monitor new users: the people who opened an auction in the window in which they registered.
import { Aggregate, Join, Map, param, Pipeline, TumbleWindow } from "@isotope/dsl";

import { Auctions, Persons, Results } from "./lib/streams";

const size = param("tumble_size", "10s");

const newcomers = (
  <Persons>
    <TumbleWindow size={size} on="dateTime">
      <Aggregate groupBy={["id", "name"]} />
    </TumbleWindow>
  </Persons>
);

const sellers = (
  <Auctions>
    <TumbleWindow size={size} on="dateTime">
      <Aggregate groupBy="seller" />
    </TumbleWindow>
  </Auctions>
);

export default (
  <Pipeline name="q8">
    <Join
      left={newcomers}
      right={sellers}
      on="left.id = right.seller AND left.window_start = right.window_start AND left.window_end = right.window_end"
    >
      <Map select={{ id: "left.id", name: "left.name", starttime: "left.window_start" }}>
        <Results />
      </Map>
    </Join>
  </Pipeline>
);
