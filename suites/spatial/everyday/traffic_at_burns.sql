-- How much was near a point around each burn.
--
-- @uses events
SELECT e.event_id, count(*) FILTER (WHERE ST_3DDWithin(p.geom, ST_SetSRID(ST_MakePoint(:track_x, :track_y, :track_z), 4978), 3000000)) AS near
FROM events e JOIN positions p ON p.time BETWEEN e.at - interval '5 min' AND e.at + interval '5 min'
WHERE e.kind = 'burn' GROUP BY e.event_id;
