SELECT DISTINCT p.id, p.name, window_of(p.dateTime, ${tumble_size}) AS starttime
FROM person p
SEMI JOIN auction a
    ON p.id = a.seller AND window_of(p.dateTime, ${tumble_size}) = window_of(a.dateTime, ${tumble_size})
