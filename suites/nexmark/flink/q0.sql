-- Pass-through: every bid.
--
-- @streams bid
SELECT auction, bidder, price, `dateTime`, extra
FROM bid
