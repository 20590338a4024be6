-- Bounded side input: each bid with the value that a fixed table has for its auction. The table never changes, so the
-- answer does not depend on when a row is looked up.
--
-- @set kafka-sink.properties.linger.ms = 5
-- @trigger row columns=auction,bidder,price,dateTime
SELECT b.auction, b.bidder, b.price, b.`dateTime`, s.`value`
FROM (SELECT *, PROCTIME() AS arrival FROM bid) b
JOIN side_input FOR SYSTEM_TIME AS OF b.arrival s ON MOD(b.auction, 10000) = s.`key`
