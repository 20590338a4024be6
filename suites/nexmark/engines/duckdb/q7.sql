WITH maxima AS (
    SELECT window_of(dateTime, ${tumble_size}) AS window_start, max(price) AS price FROM bid GROUP BY ALL
)
SELECT b.auction, b.bidder, b.price, b.dateTime, b.extra
FROM bid b
JOIN maxima m ON b.price = m.price AND b.dateTime BETWEEN m.window_start AND m.window_start + ${tumble_size}
