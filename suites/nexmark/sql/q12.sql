-- Processing-time windows: the number of bids by each bidder in each window of the clock.
--
-- @param window_size = 10s
-- @clock size=window_size start=starttime end=endtime key=bidder count=bid_count
-- @live window_size=50ms
WITH arrivals AS (SELECT bidder, PROCTIME() AS arrival FROM bid)
SELECT bidder, COUNT(*) AS bid_count, window_start AS starttime, window_end AS endtime
FROM TABLE(TUMBLE(TABLE arrivals, DESCRIPTOR(arrival), ${window_size}))
GROUP BY window_start, window_end, bidder
