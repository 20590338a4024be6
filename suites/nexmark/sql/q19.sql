-- Top ten: the highest bids on each auction, with their places. Equal bids are ordered as in q9.
--
-- @trigger probe result=auction
SELECT auction, bidder, price, channel, url, `dateTime`, extra, rank_number
FROM (
    SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC, `dateTime`, bidder, extra) AS rank_number
    FROM (SELECT auction, bidder, price, channel, url, CAST(`dateTime` AS TIMESTAMP(3)) AS `dateTime`, extra FROM bid)
)
WHERE rank_number <= 10
