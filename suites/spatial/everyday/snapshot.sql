-- Where everything was at the first instant.
SELECT object_id, ST_AsText(geom) AS position FROM positions WHERE time <= :'start';
