-- A window's time is its last millisecond, so this is an interval join, which frees the bids of past windows.
WITH maxima AS (
    SELECT window_time, MAX(price) AS price
    FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(`dateTime`), ${tumble_size}))
    GROUP BY window_start, window_end, window_time
)
SELECT b.auction, b.bidder, b.price, b.`dateTime`, b.extra
FROM bid b
JOIN maxima m ON b.price = m.price
    AND b.`dateTime` > m.window_time - ${tumble_size}
    AND b.`dateTime` <= m.window_time + INTERVAL '0.001' SECOND
