-- Winning bids: each auction with its highest bid. Of equal bids the earliest wins, and then the least bidder and
-- extra, so that there is one answer. With `place <= 1`, Flink 2.2 keeps rows that have lost.
--
-- @set table.exec.mini-batch.enabled = true
-- @set table.exec.mini-batch.allow-latency = 100ms
-- @set table.exec.mini-batch.size = 50000
WITH offers AS (
    SELECT a.id, a.itemName, a.description, a.initialBid, a.reserve, CAST(a.`dateTime` AS TIMESTAMP(3)) AS `dateTime`,
        a.expires, a.seller, a.category, a.extra,
        b.auction, b.bidder, b.price, CAST(b.`dateTime` AS TIMESTAMP(3)) AS bid_dateTime, b.extra AS bid_extra
    FROM auction a
    JOIN bid b ON a.id = b.auction
    WHERE CAST(b.`dateTime` AS TIMESTAMP(3)) BETWEEN CAST(a.`dateTime` AS TIMESTAMP(3)) AND a.expires
)
SELECT id, itemName, description, initialBid, reserve, `dateTime`, expires, seller, category, extra,
    auction, bidder, price, bid_dateTime, bid_extra
FROM (
    SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY price DESC, bid_dateTime, bidder, bid_extra) AS place
    FROM offers
)
WHERE place BETWEEN 0 AND 1
