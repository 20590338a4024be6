SELECT auction, bidder, price, channel, channel_id
FROM (
    SELECT auction, bidder, price, channel,
        CASE LOWER(channel)
            WHEN 'apple' THEN '0'
            WHEN 'google' THEN '1'
            WHEN 'facebook' THEN '2'
            WHEN 'baidu' THEN '3'
            ELSE regexp_extract_all(url, '(&|^)channel_id=([^&]*)', 2)[1]
        END AS channel_id
    FROM bid
)
WHERE channel_id IS NOT NULL
