-- Where each object was within two minutes of its events.
--
-- @uses events
SELECT e.event_id, p.time, ST_Z(p.geom) AS z
FROM events e
JOIN positions p ON p.object_id = e.object_id AND p.time BETWEEN e.at - interval '2 min' AND e.at + interval '2 min';
