SELECT stay.create_listing(i, 1, i / 10.0, 0, 'UTC', 'EUR', 1000 * i, rating => nullif(i, 3)) FROM generate_series(1, 3) i;
SELECT stay.rebuild_tiles();

-- A model is refused as unreadable, or else it ranks every listing.
CREATE FUNCTION fuzz.model(input text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    area constant geometry := ST_MakeEnvelope(-1, -1, 1, 1, 4326);
BEGIN
    BEGIN
        PERFORM stay.load_ranking_model('test', input);
    EXCEPTION WHEN SQLSTATE 'ST012' THEN
        RETURN;
    END;
    ASSERT (SELECT count(*) FROM stay.search(area, '2027-03-12', '2027-03-15')) = 3;
    PERFORM stay.explain_rank(1, area, '2027-03-12', '2027-03-15');
END $$;
CALL fuzz.add_seeds('model', '{"learner":{"objective":{"name":"binary:logistic"},"learner_model_param":{"base_score":"[5E-1]","num_class":"0"},
"gradient_booster":{"name":"gbtree","model":{"trees":[{"left_children":[1,3,-1,-1,-1],"right_children":[2,4,-1,-1,-1],
"split_indices":[0,1,0,0,0],"split_conditions":[4.5,2,1,-1,0.5],"default_left":[1,0,0,0,0],"sum_hessian":[3,2,1,1,1],"split_type":[0]}]}}}}');

-- The same trees without the JSON, which most changes would only spoil.  A node is four bytes.
CREATE FUNCTION fuzz.model_trees(input bytea) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM fuzz.model(jsonb_build_object('learner', jsonb_build_object(
        'objective', '{"name": "rank:ndcg"}'::jsonb, 'learner_model_param', '{"base_score": "0"}'::jsonb,
        'gradient_booster', jsonb_build_object('name', 'gbtree', 'model', jsonb_build_object('trees', jsonb_agg(tree)))))::text)
    FROM (SELECT jsonb_build_object(
                     'left_children', array_agg(get_byte(node, 0) - 1), 'right_children', array_agg(get_byte(node, 1) - 1),
                     'split_indices', array_agg(get_byte(node, 2) % 64), 'default_left', array_agg(get_byte(node, 2) / 64 % 2),
                     'split_conditions', array_agg((get_byte(node, 3) - 128.0) ^ 15), 'sum_hessian', array_agg(get_byte(node, 3) - 8)) AS tree
          FROM generate_series(0, least(length(input) / 4, 200) - 1) i, substr(input, 4 * i + 1, 4) node
          GROUP BY get_byte(node, 2) / 128) t;
END $$;
INSERT INTO fuzz.seed VALUES ('model_trees', '\x02030081 04054180 0000007f 00000090 00000070 00008082');
