-- Selection: the bids on auctions whose id is a multiple of 123.
--
-- @trigger row columns=auction,price
SELECT auction, price
FROM bid
WHERE MOD(auction, 123) = 0
