-- The bids on each channel in each window.
--
-- @streams bid
-- @param size = 10s
-- @trigger window time=window_end
SELECT window_start, window_end, channel, COUNT(*) AS bids
FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(`dateTime`), ${size}))
GROUP BY window_start, window_end, channel
