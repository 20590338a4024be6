-- Highest bid: the bids at the top price of each window. As in the official query, the maximum leaves out the
-- window's end and the match includes it.
--
-- @param tumble_size = 10s
-- @trigger window time=dateTime size=tumble_size
-- @live tumble_size=50ms
WITH maxima AS (
    SELECT window_start, window_end, MAX(price) AS price
    FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(`dateTime`), ${tumble_size}))
    GROUP BY window_start, window_end
)
SELECT b.auction, b.bidder, b.price, b.`dateTime`, b.extra
FROM bid b
JOIN maxima m ON b.price = m.price
WHERE b.`dateTime` BETWEEN m.window_start AND m.window_end
