-- Currency conversion: every bid, with its price times 0.908 as an exact decimal.
--
-- @set kafka-sink.properties.linger.ms = 5
-- @trigger row columns=dateTime,extra
SELECT auction, bidder, 0.908 * price AS price, `dateTime`, extra
FROM bid
