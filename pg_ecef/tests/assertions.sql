-- What every test starts with: the extensions, and ways to state what must hold.
\set QUIET on
\o /dev/null
SET client_min_messages = warning;
CREATE EXTENSION postgis;
CREATE EXTENSION pg_ecef;

CREATE FUNCTION expect(claim text, holds boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF holds IS NOT TRUE THEN
        RAISE 'not true: %', claim;
    END IF;
END $$;

CREATE FUNCTION expect_error(query text, pattern text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    BEGIN
        EXECUTE query;
    EXCEPTION WHEN OTHERS THEN
        PERFORM expect(format('"%s" is like "%s"', SQLERRM, pattern), SQLERRM LIKE pattern);
        RETURN;
    END;
    RAISE 'no error from: %', query;
END $$;
