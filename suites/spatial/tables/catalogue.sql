-- One invented entry for each object.
CREATE TABLE catalogue AS
SELECT object_id,
       (ARRAY['LINK', 'NAV', 'SURVEY', 'RELAY', 'DEB'])[object_id % 5 + 1] || '-' || object_id AS name,
       'operator ' || object_id % 12 AS operator,
       CASE WHEN object_id % 5 = 4 THEN 'debris' WHEN object_id % 11 = 0 THEN 'rocket body' ELSE 'payload' END AS kind,
       date '2005-01-01' + object_id % 1000 * 7 AS launched,
       (50 + object_id % 97 * 41.5)::numeric(8, 1) AS mass_kg,
       object_id % 7 <> 0 AS active
FROM (SELECT DISTINCT object_id FROM positions) objects
WHERE object_id % 50 <> 0;
ALTER TABLE catalogue ADD PRIMARY KEY (object_id);
ANALYZE catalogue;
