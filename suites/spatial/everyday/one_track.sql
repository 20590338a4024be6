-- One object's track, for a plot.
SELECT time, ST_X(geom) AS x, ST_Y(geom) AS y, ST_Z(geom) AS z FROM positions WHERE object_id = :id_20 ORDER BY time;
