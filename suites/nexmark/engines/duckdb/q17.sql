SELECT auction, "day",
    COUNT(*) AS total_bids,
    COUNT(*) FILTER (WHERE price < 10000) AS rank1_bids,
    COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS rank2_bids,
    COUNT(*) FILTER (WHERE price >= 1000000) AS rank3_bids,
    MIN(price) AS min_price, MAX(price) AS max_price, whole_mean(price) AS avg_price, sum(price)::BIGINT AS sum_price
FROM (SELECT auction, DATE_FORMAT("dateTime", 'yyyy-MM-dd') AS "day", price FROM bid)
GROUP BY auction, "day"
