-- Hot items: in each sliding window, the auctions that fewer than `top_n` others beat on their number of bids.
-- Streaming Flink refuses RANK over windows. An auction has such a rank exactly when its count equals that of
-- one of the first `top_n` rows, so a window Top-N and a window semi-join give it, and both free their state.
--
-- @param window_size = 10s
-- @param slide = 2s
-- @param top_n = 1
-- @variant q5_10min window_size=10min slide=5min top_n=3
-- @trigger window time=window_end
-- @live window_size=250ms slide=50ms
WITH counts AS (
    SELECT window_start, window_end, auction, COUNT(*) AS num
    FROM TABLE(HOP(TABLE bid, DESCRIPTOR(`dateTime`), ${slide}, ${window_size}))
    GROUP BY window_start, window_end, auction
),
leaders AS (
    SELECT window_start, window_end, num
    FROM (
        SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY num DESC) AS place
        FROM counts
    )
    WHERE place <= ${top_n}
)
SELECT window_start, window_end, auction, num
FROM counts c
WHERE EXISTS (
    SELECT * FROM leaders l
    WHERE l.window_start = c.window_start AND l.window_end = c.window_end AND l.num = c.num
)
