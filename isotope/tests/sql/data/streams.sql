-- Small model-written tables. Times are whole seconds from 2024-03-01 10:00:00.

-- Nulls, ties, and rows out of order. No row is late.
CREATE TABLE orders (
  id INT, customer STRING, product INT, qty INT, price DECIMAL(8, 2), currency STRING, ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = '${data}/orders.jsonl', 'format' = 'json');

-- An order has none, one or two, and some have no order. No row is late.
CREATE TABLE shipments (
  order_id INT, carrier STRING, weight DOUBLE, ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = '${data}/shipments.jsonl', 'format' = 'json');

-- Rows 5, 7, 10, 11 and 14 are behind the watermark, and rows 8 and 12 are on it.
CREATE TABLE readings (
  id INT, sensor STRING, v INT, ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '2' SECOND
) WITH ('connector' = 'filesystem', 'path' = '${data}/readings.jsonl', 'format' = 'json');
