-- Local item suggestion: the auctions in category 10 whose seller lives in Oregon, Idaho or California.
--
-- @trigger join result=id first=auction.id link=seller second=person.id
SELECT p.name, p.city, p.state, a.id
FROM auction a
JOIN person p ON a.seller = p.id
WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA')
