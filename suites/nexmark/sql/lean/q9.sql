-- No auction outlasts the longest, so the join frees its rows, and each winner is final when its window closes.
WITH offers AS (
    SELECT a.*, b.auction, b.bidder, b.price, CAST(b.`dateTime` AS TIMESTAMP(3)) AS bid_dateTime, b.extra AS bid_extra
    FROM auction a
    JOIN bid b ON a.id = b.auction AND b.`dateTime` BETWEEN a.`dateTime` AND a.`dateTime` + ${auction.expires}
    WHERE CAST(b.`dateTime` AS TIMESTAMP(3)) <= a.expires
)
SELECT id, itemName, description, initialBid, reserve, `dateTime`, expires, seller, category, extra,
    auction, bidder, price, bid_dateTime, bid_extra
FROM (
    SELECT *, ROW_NUMBER() OVER (
        PARTITION BY window_start, window_end, id ORDER BY price DESC, bid_dateTime, bidder, bid_extra) AS place
    FROM TABLE(TUMBLE(TABLE offers, DESCRIPTOR(`dateTime`), INTERVAL '1' SECOND))
)
WHERE place <= 1
