-- Every object of the extension, as text that has no OID in it.  Columns are
-- numbered without gaps, since an update may have dropped some.
SET search_path = '';
WITH member AS (
    SELECT d.classid, d.objid, pg_describe_object(d.classid, d.objid, 0) AS name
    FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid
    WHERE d.refclassid = 'pg_extension'::regclass AND d.deptype = 'e' AND e.extname = 'stay'
), fact (classid, objid, fact) AS (
    SELECT classid, objid, 'exists' FROM member
    UNION ALL SELECT classoid, objoid, concat_ws(': ', attname, description)
              FROM pg_description LEFT JOIN pg_attribute ON (attrelid, attnum) = (objoid, objsubid)
    UNION ALL SELECT tableoid, oid, pg_get_functiondef(oid) FROM pg_proc
              WHERE prokind <> 'a' AND oid IN (SELECT objid FROM member)
    UNION ALL SELECT 'pg_proc'::regclass, aggfnoid,
                     concat_ws(' ', aggtransfn, aggcombinefn, aggfinalfn, aggtranstype::regtype, agginitval)
              FROM pg_aggregate
    UNION ALL SELECT tableoid, oid, unnest(coalesce(proacl, acldefault('f', proowner)))::text FROM pg_proc
    UNION ALL SELECT tableoid, oid, unnest(relacl)::text FROM pg_class
    UNION ALL SELECT tableoid, oid, unnest(nspacl)::text FROM pg_namespace
    UNION ALL SELECT tableoid, oid, unnest(typacl)::text FROM pg_type
    UNION ALL SELECT tableoid, oid, concat_ws(' ', reloptions, relreplident, relpersistence, relrowsecurity,
                                              (SELECT reloptions FROM pg_class t WHERE t.oid = c.reltoastrelid),
                                              pg_get_viewdef(oid))
              FROM pg_class c
              WHERE oid IN (SELECT objid FROM member)
    UNION ALL SELECT c.tableoid, c.oid, concat_ws(' ', rank() OVER (PARTITION BY attrelid ORDER BY attnum), attname,
                  format_type(atttypid, atttypmod), attnotnull, attstorage, attcollation::regcollation,
                  concat(attcompression, attidentity, attgenerated), attstattarget, attacl,
                  (SELECT array_agg(o) FROM unnest(attoptions) o WHERE o LIKE 'n_distinct%'),
                  pg_get_expr(adbin, adrelid))
              FROM (SELECT tableoid, oid, oid AS relid FROM pg_class
                    UNION ALL SELECT t.tableoid, t.oid, typrelid
                    FROM pg_type t JOIN pg_class r ON r.oid = typrelid AND relkind = 'c') c
              JOIN pg_attribute ON attrelid = relid AND attnum > 0 AND NOT attisdropped
              LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
              WHERE (c.tableoid, c.oid) IN (SELECT classid, objid FROM member)
    UNION ALL SELECT tableoid, oid, concat_ws(' ', typinput, typoutput, typreceive, typsend, typanalyze, typstorage,
                                              typbasetype::regtype, typnotnull, typdefault)
              FROM pg_type WHERE typrelid = 0
    UNION ALL SELECT 'pg_type'::regclass, enumtypid, string_agg(enumlabel, ' ' ORDER BY enumsortorder)
              FROM pg_enum GROUP BY enumtypid
    UNION ALL SELECT 'pg_class'::regclass, seqrelid,
                     concat_ws(' ', seqtypid::regtype, seqstart, seqincrement, seqmin, seqmax, seqcache, seqcycle)
              FROM pg_sequence
    UNION ALL SELECT tableoid, oid, concat_ws(' ', oprcode, oprcom::regoperator, oprnegate::regoperator, oprrest, oprjoin,
                                              oprcanhash, oprcanmerge) FROM pg_operator
    UNION ALL SELECT tableoid, oid, concat_ws(' ', castfunc::regprocedure, castcontext) FROM pg_cast
    UNION ALL SELECT 'pg_opfamily'::regclass, amopfamily, pg_describe_object(tableoid, oid, 0) FROM pg_amop
    UNION ALL SELECT 'pg_opfamily'::regclass, amprocfamily, pg_describe_object(tableoid, oid, 0) FROM pg_amproc
    UNION ALL SELECT 'pg_class'::regclass, indrelid, pg_get_indexdef(indexrelid) FROM pg_index
    UNION ALL SELECT 'pg_class'::regclass, conrelid, conname || ' ' || pg_get_constraintdef(oid) FROM pg_constraint
              WHERE contype <> 'n'
    UNION ALL SELECT 'pg_type'::regclass, contypid, conname || ' ' || pg_get_constraintdef(oid) FROM pg_constraint
              WHERE contype <> 'n'
    UNION ALL SELECT 'pg_class'::regclass, tgrelid, concat(pg_get_triggerdef(oid), ' ', tgenabled)
              FROM pg_trigger WHERE NOT tgisinternal
    UNION ALL SELECT 'pg_class'::regclass, unnest(extconfig), 'dumped ' || unnest(extcondition) FROM pg_extension
)
SELECT m.name, f.fact FROM member m JOIN fact f USING (classid, objid)
ORDER BY m.name COLLATE "C", f.fact COLLATE "C";
