WITH marked AS (
    SELECT bidder, dateTime,
        dateTime - ${gap} > lag(dateTime) OVER (PARTITION BY bidder ORDER BY dateTime) AS after_pause
    FROM bid
),
numbered AS (
    SELECT bidder, dateTime,
        count(*) FILTER (after_pause) OVER (PARTITION BY bidder ORDER BY dateTime) AS pauses
    FROM marked
)
SELECT bidder, count(*) AS bid_count, min(dateTime) AS starttime, max(dateTime) + ${gap} AS endtime
FROM numbered
GROUP BY bidder, pauses
