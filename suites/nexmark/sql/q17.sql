-- Auction statistics: the bids on each auction in each day, and their prices.
--
-- @set table.exec.mini-batch.enabled = true
-- @set table.exec.mini-batch.allow-latency = 2s
-- @set table.exec.mini-batch.size = 50000
-- @trigger probe result=auction
SELECT auction, `day`,
    COUNT(*) AS total_bids,
    COUNT(*) FILTER (WHERE price < 10000) AS rank1_bids,
    COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS rank2_bids,
    COUNT(*) FILTER (WHERE price >= 1000000) AS rank3_bids,
    MIN(price) AS min_price, MAX(price) AS max_price, AVG(price) AS avg_price, SUM(price) AS sum_price
FROM (SELECT auction, DATE_FORMAT(`dateTime`, 'yyyy-MM-dd') AS `day`, price FROM bid)
GROUP BY auction, `day`
