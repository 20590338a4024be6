-- The spread of heights in each class.
SELECT orbit, percentile_cont(0.5) WITHIN GROUP (ORDER BY ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978))) AS median,
       percentile_cont(0.95) WITHIN GROUP (ORDER BY ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978))) AS p95
FROM positions GROUP BY orbit;
