-- Last bids: each bidder's latest bid on each auction. Of those in one millisecond, the highest counts, and then the
-- least extra, so that there is one answer. With `place <= 1`, Flink 2.2 keeps rows that have lost.
--
-- @trigger probe result=auction
SELECT auction, bidder, price, channel, url, `dateTime`, extra
FROM (
    SELECT *, ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY `dateTime` DESC, price DESC, extra) AS place
    FROM (SELECT auction, bidder, price, channel, url, CAST(`dateTime` AS TIMESTAMP(3)) AS `dateTime`, extra FROM bid)
)
WHERE place BETWEEN 0 AND 1
