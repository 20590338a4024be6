// The bids on each channel in each window.
import { Aggregate, param, Pipeline, TumbleWindow } from "@isotope/dsl";
import { Bids, Results } from "nexmark";

export default (
  <Pipeline name="busy-channels">
    <Bids>
      <TumbleWindow size={param("size", "10s")} on="dateTime">
        <Aggregate groupBy="channel" select={{ bids: "COUNT(*)" }}>
          <Results />
        </Aggregate>
      </TumbleWindow>
    </Bids>
  </Pipeline>
);
