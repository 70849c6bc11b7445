-- Every object of the extension, as text that has no OID in it.
SET search_path = '';
WITH member AS (
    SELECT d.classid, d.objid, pg_describe_object(d.classid, d.objid, 0) AS name
    FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid
    WHERE d.refclassid = 'pg_extension'::regclass AND d.deptype = 'e' AND e.extname = 'stay'
), fact (classid, objid, fact) AS (
    SELECT classid, objid, 'exists' FROM member
    UNION ALL SELECT classoid, objoid, description FROM pg_description
    UNION ALL SELECT tableoid, oid, pg_get_functiondef(oid) FROM pg_proc
              WHERE prokind <> 'a' AND oid IN (SELECT objid FROM member)
    UNION ALL SELECT 'pg_proc'::regclass, aggfnoid,
                     concat_ws(' ', aggtransfn, aggcombinefn, aggfinalfn, aggtranstype::regtype, agginitval)
              FROM pg_aggregate
    UNION ALL SELECT tableoid, oid, unnest(coalesce(proacl, acldefault('f', proowner)))::text FROM pg_proc
    UNION ALL SELECT tableoid, oid, unnest(relacl)::text FROM pg_class
    UNION ALL SELECT tableoid, oid, unnest(nspacl)::text FROM pg_namespace
    UNION ALL SELECT tableoid, oid, concat_ws(' ', reloptions, relreplident, pg_get_viewdef(oid)) FROM pg_class
              WHERE oid IN (SELECT objid FROM member)
    UNION ALL SELECT t.tableoid, t.oid, concat_ws(' ', attnum, attname, format_type(atttypid, atttypmod),
                                                  attnotnull, attstorage, attcollation::regcollation)
              FROM pg_type t JOIN pg_attribute ON attrelid = typrelid AND attnum > 0
    UNION ALL SELECT 'pg_class'::regclass, indrelid, pg_get_indexdef(indexrelid) FROM pg_index
    UNION ALL SELECT 'pg_class'::regclass, conrelid, pg_get_constraintdef(oid) FROM pg_constraint
    UNION ALL SELECT 'pg_class'::regclass, tgrelid, concat(pg_get_triggerdef(oid), ' ', tgenabled)
              FROM pg_trigger WHERE NOT tgisinternal
    UNION ALL SELECT 'pg_class'::regclass, unnest(extconfig), 'dumped ' || unnest(extcondition) FROM pg_extension
)
SELECT m.name, f.fact FROM member m JOIN fact f USING (classid, objid)
ORDER BY m.name COLLATE "C", f.fact COLLATE "C";
