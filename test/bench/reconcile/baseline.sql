-- The least that could be called a reconciliation: load the file, and keep its
-- join with the payments.  It has no index, posts nothing and knows no overlap.
CREATE TABLE report (id text, created timestamp, category text, source text, intent text,
                     currency text, gross numeric, fee numeric, net numeric);
COPY report FROM :'file' (FORMAT csv, HEADER);
CREATE TABLE compared AS
SELECT r.*, p.booking_id, p.amount = r.gross * 100 AS same
FROM report r FULL JOIN stay_internal.payment p ON p.provider_ref = r.intent;
DROP TABLE report, compared;
