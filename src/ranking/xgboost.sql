-- Reading the JSON that XGBoost's save_model() writes.

CREATE OR REPLACE FUNCTION stay_internal.refuse_model(problem text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE USING ERRCODE = 'ST012', MESSAGE = 'the model cannot be used: ' || problem;
END
$$;

-- The margin that every prediction starts from.  From version 3.1 the score is in brackets.
CREATE OR REPLACE FUNCTION stay_internal.xgboost_intercept(learner jsonb) RETURNS real LANGUAGE plpgsql AS $$
DECLARE
    objective constant text := learner #>> '{objective,name}';
    score constant real := btrim(learner #>> '{learner_model_param,base_score}', '[]')::real;
BEGIN
    IF score IS NULL THEN
        PERFORM stay_internal.refuse_model('it has no base_score');
    ELSIF objective IN ('binary:logistic', 'reg:logistic') THEN
        IF NOT (score > 0 AND score < 1) THEN
            PERFORM stay_internal.refuse_model(format('its base_score %s is not between 0 and 1', score));
        END IF;
        RETURN ln(score / (1 - score));
    ELSIF objective IS NULL OR objective NOT IN ('binary:logitraw', 'rank:pairwise', 'rank:ndcg', 'rank:map') THEN
        PERFORM stay_internal.refuse_model(format('its objective "%s" is neither logistic nor for ranking', objective));
    END IF;
    RETURN score;
END
$$;

-- Our number, from 0, of each of the model's features: by name, or else in order.
CREATE OR REPLACE FUNCTION stay_internal.xgboost_features(learner jsonb) RETURNS integer[] LANGUAGE plpgsql AS $$
DECLARE
    width constant integer := (learner #>> '{learner_model_param,num_feature}')::integer;
    ours constant integer[] := ARRAY(SELECT f.number - 1 FROM stay.ranking_features f ORDER BY 1);
    numbers integer[];
    unknown text;
BEGIN
    SELECT array_agg(f.number - 1 ORDER BY n.n), min(coalesce(n.name, '')) FILTER (WHERE f.number IS NULL)
    INTO numbers, unknown
    FROM jsonb_array_elements_text(learner -> 'feature_names') WITH ORDINALITY n (name, n)
    LEFT JOIN stay.ranking_features f USING (name);
    IF unknown IS NOT NULL THEN
        PERFORM stay_internal.refuse_model(format('"%s" is not in stay.ranking_features', left(unknown, 100)));
    ELSIF numbers IS NULL AND width <> cardinality(ours) THEN
        PERFORM stay_internal.refuse_model(format('its features have no names, and stay.ranking_features has %s, not %s',
                                                  cardinality(ours), width));
    END IF;
    RETURN coalesce(numbers, ours);
END
$$;

-- XGBoost writes a bare NaN, which is not JSON, as the condition of a categorical split.
CREATE OR REPLACE FUNCTION stay_internal.xgboost_json(file text) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    IF convert_to(left(file, 1), 'UTF8') = decode('efbbbf', 'hex') THEN
        file := substr(file, 2);
    END IF;
    RETURN regexp_replace(file, E'([[,]\\s*)NaN', E'\\1"NaN"', 'g')::jsonb;
END
$$;

-- What forest.c makes of the arrays is checked afterwards, so a short one leaves NULLs.
CREATE OR REPLACE FUNCTION stay_internal.read_xgboost(file text) RETURNS stay_internal.ranking_model
LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    learner jsonb;
    trees jsonb;
    numbers integer[];
    m stay_internal.ranking_model;
    detail text;
BEGIN
    learner := stay_internal.xgboost_json(file) -> 'learner';
    trees := learner #> '{gradient_booster,model,trees}';
    IF learner #>> '{gradient_booster,name}' IS DISTINCT FROM 'gbtree' OR jsonb_typeof(trees) IS DISTINCT FROM 'array' THEN
        PERFORM stay_internal.refuse_model('it is not the JSON of a gbtree booster, as save_model() writes it');
    ELSIF greatest((learner #>> '{learner_model_param,num_class}')::integer,
                   (learner #>> '{learner_model_param,num_target}')::integer) > 1 THEN
        PERFORM stay_internal.refuse_model('it has more than one output');
    ELSIF trees @? '$[*].split_type[*] ? (@ != 0)' THEN
        PERFORM stay_internal.refuse_model('it has categorical splits');
    END IF;

    m.kind := 'xgboost';
    m.intercept := stay_internal.xgboost_intercept(learner);
    numbers := stay_internal.xgboost_features(learner);
    m.tree_sizes := ARRAY(SELECT jsonb_array_length(t -> 'left_children') FROM jsonb_array_elements(trees) t);

    -- A node that pruning has deleted keeps its place, with a huge number for its feature.
    SELECT array_agg(coalesce(numbers[least(n.feature::bigint, 1000000) + 1], -1)), array_agg(n.condition::real),
           array_agg(n.left_child::integer), array_agg(n.right_child::integer),
           array_agg(n.missing_left::boolean::integer), array_agg(n.cover::real)
    INTO m.features, m.conditions, m.lefts, m.rights, m.missing_left, m.covers
    FROM jsonb_array_elements(trees) t,
         ROWS FROM (jsonb_array_elements_text(t -> 'split_indices'), jsonb_array_elements_text(t -> 'split_conditions'),
                    jsonb_array_elements_text(t -> 'left_children'), jsonb_array_elements_text(t -> 'right_children'),
                    jsonb_array_elements_text(t -> 'default_left'), jsonb_array_elements_text(t -> 'sum_hessian'))
             n (feature, condition, left_child, right_child, missing_left, cover);
    RETURN m;
EXCEPTION WHEN data_exception THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    PERFORM stay_internal.refuse_model(left(concat_ws(': ', SQLERRM, nullif(detail, '')), 200));
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION stay.load_ranking_model(name text, model text, use boolean DEFAULT true)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    m stay_internal.ranking_model;
    fault text;
BEGIN
    PERFORM stay_internal.check_key('name', name), stay_internal.require('model', model), stay_internal.require('use', use);
    IF name = 'learned' THEN
        RAISE reserved_name USING MESSAGE = 'the name "learned" is that of the model which stay trains';
    ELSIF octet_length(model) > 32 << 20 THEN
        RAISE program_limit_exceeded USING MESSAGE = format('a model of %s bytes is above the limit of 32 MB', octet_length(model));
    END IF;

    m := stay_internal.read_xgboost(model);
    m.name := name;
    fault := stay_internal.model_fault(m);
    IF fault IS NOT NULL THEN
        PERFORM stay_internal.refuse_model(fault);
    END IF;
    PERFORM stay_internal.lock_models(chosen => nullif(use, false));
    PERFORM stay_internal.save_model(m, use);
END
$$;
COMMENT ON FUNCTION stay.load_ranking_model IS 'Stores an XGBoost model from its JSON, and makes search use it.';
