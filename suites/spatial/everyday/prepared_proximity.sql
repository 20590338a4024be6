-- A search that an application has prepared.
PREPARE near (float8, float8, float8, float8) AS
SELECT object_id, count(*) FROM positions
WHERE ST_3DDWithin(geom, ST_SetSRID(ST_MakePoint($1, $2, $3), 4978), $4) GROUP BY object_id;
EXECUTE near (:track_x, :track_y, :track_z, 1000000);
