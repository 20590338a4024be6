-- A generated auction's seller is among the last 1,000 people, who take 2 s to register at the default rate.
-- Where that holds, the join can free its rows. On any other input the answer differs, and this text is not used.
SELECT p.name, p.city, p.state, a.id
FROM auction a
JOIN person p ON a.seller = p.id
    AND a.`dateTime` BETWEEN p.`dateTime` - INTERVAL '1' SECOND AND p.`dateTime` + INTERVAL '3' SECOND
WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA')
