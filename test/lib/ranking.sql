\set ECHO none
-- What the tests of ranking share.  Their listings lie in this town.
CREATE FUNCTION pg_temp.town() RETURNS geometry RETURN ST_MakeEnvelope(-1, -1, 1, 1, 4326);

-- XGBoost's JSON for one split: log-odds of "below" if the feature is under the threshold
-- or missing, and otherwise of "above".
CREATE FUNCTION pg_temp.stump(feature text, threshold numeric, below numeric, above numeric) RETURNS text
RETURN format('{"learner": {
    "feature_names": ["%s"], "objective": {"name": "binary:logistic"},
    "learner_model_param": {"base_score": "5E-1", "num_class": "0", "num_feature": "1"},
    "gradient_booster": {"name": "gbtree", "model": {"trees": [{
        "split_indices": [0, 0, 0], "split_conditions": [%s, %s, %s], "split_type": [0, 0, 0],
        "left_children": [1, -1, -1], "right_children": [2, -1, -1],
        "default_left": [1, 0, 0], "sum_hessian": [4, 3, 1]}]}}}}', feature, threshold, below, above);

-- The ids of a search of the town, in the order "best".
CREATE FUNCTION pg_temp.best(session text DEFAULT NULL) RETURNS bigint[]
RETURN ARRAY(SELECT listing_id FROM stay.search(pg_temp.town(), '2027-03-12', '2027-03-15',
                                                page_size => 1000, session_id => session));

CREATE FUNCTION pg_temp.explain(id bigint, session text DEFAULT NULL) RETURNS stay.rank_explanation
RETURN stay.explain_rank(id, pg_temp.town(), '2027-03-12', '2027-03-15', session_id => session);

CREATE FUNCTION pg_temp.feature(e stay.rank_explanation, name text, part text DEFAULT 'value') RETURNS numeric
RETURN (SELECT round((f ->> part)::numeric, 3) FROM jsonb_array_elements(e.features) f WHERE f ->> 'name' = name);

-- A guest asks for one night of a listing, and its host answers.
CREATE FUNCTION pg_temp.request(listing bigint, guest int, accept boolean) RETURNS text LANGUAGE sql AS $$
    SELECT (stay.respond((stay.confirm(h.booking_id, 'paid ' || h.booking_id)).booking_id, accept)).outcome
    FROM stay.hold('k' || listing, listing, guest, date '2027-06-01' + guest, date '2027-06-02' + guest) h
$$;
\set ECHO all
