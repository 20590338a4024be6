-- Calculation: the bids within a range of converted prices, with their time of day and the number of c's in `extra`.
--
-- @trigger row columns=dateTime,extra
SELECT auction, bidder, 0.908 * price AS price,
    CASE
        WHEN HOUR(`dateTime`) BETWEEN 8 AND 18 THEN 'dayTime'
        WHEN HOUR(`dateTime`) IN (7, 19) THEN 'otherTime'
        ELSE 'nightTime'
    END AS bidTimeType,
    `dateTime`, extra, CHAR_LENGTH(extra) - CHAR_LENGTH(REPLACE(extra, 'c', '')) AS c_counts
FROM bid
WHERE 0.908 * price > 1000000 AND 0.908 * price < 50000000
