-- The three streams. Their files, and each query's parameters, are variables; durations are in milliseconds.
CREATE VIEW person AS FROM read_ndjson(getvariable('person'), auto_detect = false, columns = {
    id: 'BIGINT', name: 'VARCHAR', emailAddress: 'VARCHAR', creditCard: 'VARCHAR', city: 'VARCHAR',
    state: 'VARCHAR', dateTime: 'TIMESTAMP', extra: 'VARCHAR'});

CREATE VIEW auction AS FROM read_ndjson(getvariable('auction'), auto_detect = false, columns = {
    id: 'BIGINT', itemName: 'VARCHAR', description: 'VARCHAR', initialBid: 'BIGINT', reserve: 'BIGINT',
    dateTime: 'TIMESTAMP', expires: 'TIMESTAMP', seller: 'BIGINT', category: 'BIGINT', extra: 'VARCHAR'});

CREATE VIEW bid AS FROM read_ndjson(getvariable('bid'), auto_detect = false, columns = {
    auction: 'BIGINT', bidder: 'BIGINT', price: 'BIGINT', channel: 'VARCHAR', url: 'VARCHAR',
    dateTime: 'TIMESTAMP', extra: 'VARCHAR'});

CREATE VIEW winning AS
SELECT a.id, a.expires, a.category, a.seller, max(b.price) AS price
FROM auction a
JOIN bid b ON a.id = b.auction AND b.dateTime BETWEEN a.dateTime AND a.expires
GROUP BY ALL;

CREATE MACRO span(name) AS to_milliseconds(getvariable(name));
CREATE MACRO window_of(moment, name) AS time_bucket(span(name), moment, TIMESTAMP '1970-01-01');
CREATE MACRO whole_mean(price) AS (sum(price) // count(price))::BIGINT;
