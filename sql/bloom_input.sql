-- Damaged input is refused.  test/t/bloom_format.pl forges fields under a right checksum.
\i test/lib/bloom.sql
CREATE TEMP TABLE sample AS
SELECT filter::text AS text, pg_temp.binary_of(filter) AS bytes
FROM bloom_add_many(bloom_new(2, 0.1), pg_temp.ids(1, 8)) filter;
SELECT pg_temp.layers(text::bloom), length(bytes), length(text), pg_temp.read(bytes) = text AS same FROM sample;

-- White space means nothing, so base64 from other tools can be read.
SELECT pg_temp.read(E' \t' || text || E'\r\n') = text AS padded FROM sample;
SELECT encode(pg_temp.binary_of(bloom_new(100)), 'base64')::bloom::text = bloom_new(100)::text AS wrapped;

SELECT 'not a filter!'::bloom;
SELECT pg_temp.receive('');
SELECT pg_temp.read(damaged) FROM sample, unnest(ARRAY['', '====', 'é' || text, text || text, text || 'A']) damaged;

-- Every truncation, one byte more, and every flipped bit, in both forms.
CREATE TEMP VIEW damaged (damage, bytes) AS
SELECT 'cut', substr(bytes, 1, n) FROM sample, generate_series(0, length(bytes) - 1) n UNION ALL
SELECT 'longer', bytes || '\x00' FROM sample UNION ALL
SELECT 'flipped', set_bit(bytes, n, 1 - get_bit(bytes, n)) FROM sample, generate_series(0, 8 * length(bytes) - 1) n;
SELECT damage, left(pg_temp.read(bytes), 5) AS binary, left(pg_temp.read(encode(bytes, 'base64')), 5) AS text, count(*)
FROM damaged GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;

-- The same for the characters of the text.  Base64's last digit may have bits to spare.
SELECT count(*) AS tried, count(*) FILTER (WHERE result NOT LIKE '22P02 %' AND result <> text) AS misread
FROM sample, generate_series(1, length(text)) n, generate_series(0, 7) bit,
     pg_temp.read(CASE bit WHEN 7 THEN left(text, n - 1)
                  ELSE overlay(text PLACING chr(ascii(substr(text, n, 1)) # (1 << bit)) FROM n) END) result;
