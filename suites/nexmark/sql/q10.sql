-- Log to a file system: every bid, with the day and the minute that it would be filed under. The rows go to the run's
-- sink, like any query's.
--
-- @set kafka-sink.properties.linger.ms = 5
-- @trigger row columns=dateTime,extra
SELECT auction, bidder, price, `dateTime`, extra,
    DATE_FORMAT(`dateTime`, 'yyyy-MM-dd') AS dt, DATE_FORMAT(`dateTime`, 'HH:mm') AS hm
FROM bid
