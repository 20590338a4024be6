// The Yahoo Streaming Benchmark's pipeline: the number of views of each ad in each 10 s window.
import {
  Aggregate,
  Field,
  FileSink,
  FileSource,
  Filter,
  interval,
  param,
  Pipeline,
  Schema,
  TumbleWindow,
} from "@isotope/dsl";

const AdEvent = Schema({
  fields: {
    user_id: Field.STRING(),
    page_id: Field.STRING(),
    ad_id: Field.STRING(),
    ad_type: Field.STRING(),
    event_type: Field.STRING(),
    event_time: Field.BIGINT(), // epoch milliseconds
    ip_address: Field.STRING(),
  },
  watermark: { column: "event_time", expression: `event_time - ${interval(param("disorder", "2s"))}` },
});

export default (
  <Pipeline name="yahoo">
    <FileSource path={param("in", "events.jsonl")} format="json" schema={AdEvent}>
      <Filter condition="event_type = 'view'">
        <TumbleWindow size={param("window_size", "10s")} on="event_time">
          <Aggregate groupBy="ad_id" select={{ views: "COUNT(*)" }}>
            <FileSink path={param("out", "views.jsonl")} format="json" />
          </Aggregate>
        </TumbleWindow>
      </Filter>
    </FileSource>
  </Pipeline>
);
