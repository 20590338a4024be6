-- Pass-through: every bid.
--
-- @streams bid
-- @trigger row columns=dateTime,extra
SELECT auction, bidder, price, `dateTime`, extra
FROM bid
