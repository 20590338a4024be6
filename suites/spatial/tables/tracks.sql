-- The same positions as another team would store them: times without a zone, text ids, and floats.
CREATE TABLE tracks (epoch timestamp NOT NULL, object text NOT NULL, x float8, y float8, z float8);
DO $$
BEGIN
    IF EXISTS (SELECT FROM pg_extension WHERE extname = 'timescaledb') THEN
        PERFORM create_hypertable('tracks', 'epoch', chunk_time_interval => (
            SELECT greatest((max(time) - min(time)) / 4, interval '1 hour') FROM positions));
    END IF;
END $$;
INSERT INTO tracks
SELECT time AT TIME ZONE 'UTC', 'OBJ-' || object_id, ST_X(geom), ST_Y(geom), ST_Z(geom) FROM positions ORDER BY time;
CREATE INDEX ON tracks (object, epoch);
ANALYZE tracks;
DO $$
BEGIN
    IF current_setting('timescaledb.license', true) = 'timescale' THEN
        ALTER TABLE tracks SET (timescaledb.compress, timescaledb.compress_segmentby = 'object');
        PERFORM compress_chunk(chunk) FROM show_chunks('tracks') chunk;
    END IF;
END $$;
ANALYZE tracks;
