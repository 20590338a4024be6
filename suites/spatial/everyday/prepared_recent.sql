-- The last ten minutes, from a prepared statement.
PREPARE recent (timestamptz) AS
SELECT orbit, count(*), max(ST_Z(geom)) AS north FROM positions WHERE time >= $1 - interval '10 min' GROUP BY orbit;
EXECUTE recent (:'end');
