-- The Yahoo Streaming Benchmark's job: the number of views of each ad in each 10 s window.
CREATE TABLE events (
    ad_id STRING,
    event_type STRING,
    event_time BIGINT, -- epoch milliseconds
    ts AS TO_TIMESTAMP_LTZ(event_time, 3),
    WATERMARK FOR ts AS ts - INTERVAL '2' SECOND
) WITH ('connector' = 'filesystem', 'path' = '${in}', 'format' = 'json');

SELECT window_start, window_end, ad_id, COUNT(*) AS views
FROM TUMBLE(TABLE events, DESCRIPTOR(ts), INTERVAL '10' SECOND)
WHERE event_type = 'view'
GROUP BY window_start, window_end, ad_id;
