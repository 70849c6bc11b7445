-- Training the logistic model, by a call and by the job.
\i test/lib/setup.sql
\i test/lib/ranking.sql

-- Ratings rise with the id.  Guests care only for bedrooms, which every fourth listing has more of.
SELECT count(stay.create_listing(i, i, 0.1, 0.1, 'UTC', 'EUR', 10000, rating => 4 + i / 50.0,
                                 bedrooms => CASE WHEN i % 4 = 0 THEN 3 ELSE 1 END))
FROM generate_series(1, 40) i;

-- A guest sees ten listings, looks less at the lower ones, and books a third of what they click.
CREATE FUNCTION pg_temp.browse(session text, page bigint[]) RETURNS void LANGUAGE sql AS $$
    SELECT stay.log_impressions(session, page, pg_temp.town(), '2027-03-12', '2027-03-15');
    SELECT stay.log_action(session, id, CASE WHEN random() < 1 / 3.0 THEN 'book' ELSE 'click' END)
    FROM unnest(page) WITH ORDINALITY p (id, position)
    WHERE random() < CASE WHEN id % 4 = 0 THEN 0.75 ELSE 0.15 END / sqrt(position);
$$;
-- Pages are in the order of ratings, so that the better rated get more clicks.
CREATE FUNCTION pg_temp.crowd(first int, last int) RETURNS void LANGUAGE sql AS $$
    SELECT count(pg_temp.browse(s::text, ARRAY(
        SELECT id FROM (SELECT id::bigint FROM generate_series(1, 40) id WHERE s > 0 ORDER BY random() LIMIT 10) l
        ORDER BY id DESC)))
    FROM generate_series(first, last) s
$$;
CREATE TEMP VIEW top_ten AS
SELECT count(*) FILTER (WHERE id % 4 = 0) AS roomy FROM unnest((pg_temp.best())[1:10]) id;

-- Too little to learn from leaves the fixed score.
SELECT setseed(0.25), pg_temp.crowd(1, 30);
SELECT stay.train_ranking(), (SELECT count(*) FROM stay.ranking_models) AS models;
TABLE top_ten;

SELECT pg_temp.crowd(31, 1000);
SET ROLE stay_admin;
SELECT stay.train_ranking();
RESET ROLE;
TABLE stay.ranking_models;
TABLE top_ten;

-- It takes the position for what it is, and gives next to nothing for the rating.
SELECT abs(pg_temp.feature(pg_temp.explain(39), 'rating', 'effect') - pg_temp.feature(pg_temp.explain(1), 'rating', 'effect')) < 0.5
       AS rating_counts_little;

-- Its chances are those of a booking at the top of a page, 0.25 and 0.05, with the rates of clicks still unknown.
BEGIN;
DELETE FROM stay_internal.standing;
SELECT id % 4 = 0 AS roomy, avg((pg_temp.explain(id)).book_chance) / CASE WHEN id % 4 = 0 THEN 0.25 ELSE 0.05 END
       BETWEEN 0.7 AND 1.4 AS about_right
FROM generate_series(1, 40) id GROUP BY 1 ORDER BY 1;
ROLLBACK;

-- The job runs after the embeddings have changed, and once in 24 hours, under tick or a runner.
SELECT stay.drop_ranking_model('learned');
DO $$ BEGIN WHILE stay.tick() > 0 LOOP END LOOP; END $$;
SELECT count(*) FROM stay.ranking_models;
SELECT stay.drop_ranking_model('learned');
SET stay.clock = '2027-01-11 11:59+00';
DO $$ BEGIN WHILE stay.tick() > 0 LOOP END LOOP; END $$;
SELECT count(*) FROM stay.ranking_models;
SET stay.clock = '2027-01-11 12:00+00';
DO $$ BEGIN WHILE stay.tick() > 0 LOOP END LOOP; END $$;
TABLE stay.ranking_models;
TABLE top_ten;

-- It leaves an administrator's choice alone, be that a loaded model or the fixed score.
SELECT stay.load_ranking_model('mine', pg_temp.stump('bedrooms', 2, 1, -1));
SET stay.clock = '2027-01-12 12:00+00';
CALL stay.run_jobs(until_idle => true);
SELECT * FROM stay.ranking_models ORDER BY name;
SELECT stay.use_ranking_model(NULL), stay.train_ranking();
SELECT name FROM stay.ranking_models WHERE in_use;
SELECT stay.use_ranking_model('learned');
TABLE top_ten;

-- A stored model that is broken counts as none, until the next training.
UPDATE stay_internal.ranking_model SET weights[3] = 'NaN' WHERE name = 'learned';
SELECT roomy, (pg_temp.explain(1)).model FROM top_ten;
UPDATE stay_internal.ranking_model SET weights = '{1,2,3}' WHERE name = 'learned';
SELECT roomy, (pg_temp.explain(1)).model FROM top_ten;

-- With no bookings in the log, it learns from clicks alone.
UPDATE stay_internal.action SET kind = 'click';
SELECT stay.train_ranking();
SELECT roomy, (pg_temp.explain(1)).model FROM top_ten;
