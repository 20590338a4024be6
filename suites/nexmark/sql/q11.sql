-- User sessions: each bidder's runs of bids with no pause longer than `gap`.
--
-- @param gap = 10s
-- @trigger window time=endtime
-- @live gap=1s
SELECT bidder, COUNT(*) AS bid_count, window_start AS starttime, window_end AS endtime
FROM TABLE(SESSION(TABLE bid PARTITION BY bidder, DESCRIPTOR(`dateTime`), ${gap}))
GROUP BY bidder, window_start, window_end
