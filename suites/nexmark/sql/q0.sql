-- Pass-through: every bid.
--
-- @set kafka-sink.properties.linger.ms = 5
-- @trigger row columns=dateTime,extra
SELECT auction, bidder, price, `dateTime`, extra
FROM bid
