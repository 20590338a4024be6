-- User sessions: each bidder's runs of bids with no pause longer than `gap`.
--
-- @streams bid
-- @param gap = 10s
SELECT bidder,
       COUNT(*) AS bid_count,
       SESSION_START(`dateTime`, ${gap}) AS starttime,
       SESSION_END(`dateTime`, ${gap}) AS endtime
FROM bid
GROUP BY bidder, SESSION(`dateTime`, ${gap})
