-- A model-written web shop, for twenty minutes around midnight of 2024-06-30. No row is late.

CREATE TABLE server_logs (
    ip STRING,
    userid STRING COMMENT 'null before the login',
    request STRING,
    status INT,
    `size` BIGINT,
    agent VARCHAR(200),
    log_time TIMESTAMP_LTZ(3),
    `method` AS SPLIT_INDEX(request, ' ', 0),
    url AS SPLIT_INDEX(request, ' ', 1),
    WATERMARK FOR log_time AS log_time - INTERVAL '15' SECONDS
) COMMENT 'one row for each request' WITH (
    'connector' = 'filesystem',
    'path' = 'file://${data}/site/logs.jsonl',
    'format' = 'json',
    'json.timestamp-format.standard' = 'ISO-8601',
    'json.ignore-parse-errors' = 'true'
);

create table if not exists orders (
  order_id bigint not null,
  user_id int,
  shop row<region string, city string>,
  amount decimal(10,2),
  currency char(3),
  items array<row<sku string, qty int, price decimal(6,2)>>,
  props map<string,string>,
  payload string,
  ms bigint,
  order_time as to_timestamp(from_unixtime(ms / 1000)),
  watermark for order_time as order_time - interval '5' second
) with ('connector'='filesystem', 'path'='${data}/site/orders.jsonl', 'format'='json');

CREATE TEMPORARY TABLE payments (
  payment_id INT, order_id BIGINT, kind STRING, pay_time TIMESTAMP(3),
  WATERMARK FOR pay_time AS pay_time - INTERVAL '1' MINUTE
) WITH ('connector' = 'filesystem', 'path' = '${data}/site/payments.csv', 'format' = 'csv', 'csv.field-delimiter' = ';');

CREATE TABLE sensors (sensor_id STRING, temperature DOUBLE, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
WITH ('connector' = 'filesystem', 'path' = '${data}/site/sensors.csv', 'format' = 'csv', 'csv.null-literal' = '');

CREATE TABLE users (id INT PRIMARY KEY NOT ENFORCED, tier STRING, country STRING, updated TIMESTAMP(3))
WITH ('connector' = 'filesystem', 'path' = '${data}/site/users.jsonl', 'format' = 'debezium-json');

CREATE TABLE rates (currency CHAR(3), rate DECIMAL(6, 4), rate_time TIMESTAMP(3), WATERMARK FOR rate_time AS rate_time)
WITH ('connector' = 'filesystem', 'path' = '${data}/site/rates.csv', 'format' = 'csv');

CREATE TABLE skus (sku STRING, title STRING, room STRING)
WITH ('connector' = '${lookup}', 'path' = '${data}/site/skus.csv', 'format' = 'csv');
