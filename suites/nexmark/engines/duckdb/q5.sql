WITH slices AS (
    SELECT window_of(dateTime, ${slide}) AS slice, auction, count(*) AS num FROM bid GROUP BY ALL
),
counts AS (
    SELECT slice - to_milliseconds(back) AS window_start, auction, sum(num)::BIGINT AS num
    FROM slices, range(0, epoch_ms(${window_size}), epoch_ms(${slide})) AS steps(back)
    GROUP BY ALL
)
SELECT window_start, window_start + ${window_size} AS window_end, auction, num
FROM counts
QUALIFY rank() OVER (PARTITION BY window_start ORDER BY num DESC) <= ${top_n}
