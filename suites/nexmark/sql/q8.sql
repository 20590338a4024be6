-- Monitor new users: the people who opened an auction in the window in which they registered.
--
-- @param tumble_size = 10s
-- @trigger window time=starttime size=tumble_size
-- @live tumble_size=50ms
WITH people AS (
    SELECT window_start, window_end, id, name
    FROM TABLE(TUMBLE(TABLE person, DESCRIPTOR(`dateTime`), ${tumble_size}))
    GROUP BY window_start, window_end, id, name
),
sellers AS (
    SELECT window_start, window_end, seller
    FROM TABLE(TUMBLE(TABLE auction, DESCRIPTOR(`dateTime`), ${tumble_size}))
    GROUP BY window_start, window_end, seller
)
SELECT p.id, p.name, p.window_start AS starttime
FROM people p
JOIN sellers s ON p.id = s.seller AND p.window_start = s.window_start AND p.window_end = s.window_end
