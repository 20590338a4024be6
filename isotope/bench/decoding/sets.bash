# shellcheck shell=bash disable=SC2034
# Made-up records, as NAME:TYPE:SIZE. The decoders were tuned on the first, and the second is a check.
set_names=(orders requests)
declare -A sets=(
    [orders]="id:BIGINT:9 customer:BIGINT:6 status:STRING:8 quantity:BIGINT:2 price:DOUBLE:3 currency:STRING:4 note:STRING:60
        gift:BOOLEAN:0 warehouse:BIGINT:3 city:STRING:10 created_at:BIGINT:13 channel:STRING:6 discount:DOUBLE:1 sku:STRING:14"
    [requests]="timestampMillis:BIGINT:13 ip:STRING:14 httpMethod:STRING:4 requestPath:STRING:40 responseStatus:BIGINT:3
        responseBytes:BIGINT:5 upstreamLatencySeconds:DOUBLE:1 userAgent:STRING:90 referrer:STRING:30 cacheHit:BOOLEAN:0
        tls:BOOLEAN:0 edgeLocationIdentifierOfRequest:STRING:5 sessionId:STRING:18 retries:BIGINT:1"
)
