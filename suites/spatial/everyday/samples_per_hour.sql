-- How many samples and objects each hour has.
SELECT date_trunc('hour', time) AS hour, count(*), count(DISTINCT object_id) AS objects FROM positions GROUP BY hour;
