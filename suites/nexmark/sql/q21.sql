-- Channel ids: each bid with the id of its channel, which is fixed for four channels and otherwise in the url.
--
-- @set kafka-sink.properties.linger.ms = 5
-- @trigger row columns=auction,bidder,price,channel
SELECT auction, bidder, price, channel, channel_id
FROM (
    SELECT auction, bidder, price, channel,
        CASE LOWER(channel)
            WHEN 'apple' THEN '0'
            WHEN 'google' THEN '1'
            WHEN 'facebook' THEN '2'
            WHEN 'baidu' THEN '3'
            ELSE REGEXP_EXTRACT(url, '(&|^)channel_id=([^&]*)', 2)
        END AS channel_id
    FROM bid
)
WHERE channel_id IS NOT NULL
