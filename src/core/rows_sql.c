/*
 * rows_sql.c
 *		Finding and inserting whole rows for PL/pgSQL, without a query.
 *
 * A call of one of these is a simple expression, which PL/pgSQL evaluates without
 * starting the executor.  That halves the cost of a row on a hot path.
 */
#include "postgres.h"

#include "access/table.h"
#include "funcapi.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "core/rows.h"

/* The table whose row type the first argument has, with no columns yet. */
static Table
table_argument(FunctionCallInfo fcinfo)
{
	Oid relid = get_typ_typrelid(get_fn_expr_argtype(fcinfo->flinfo, 0));

	if (!OidIsValid(relid))
		elog(ERROR, "argument must be a row of a table");
	return (Table){.relid = relid};
}

PG_FUNCTION_INFO_V1(stay_find_row);
Datum
stay_find_row(PG_FUNCTION_ARGS)
{
	Table table = table_argument(fcinfo);
	RowScan *scan;
	Datum row = 0;

	if (PG_ARGISNULL(1) || PG_ARGISNULL(2))
		PG_RETURN_NULL();

	scan = scan_open_by_oid(&table, PG_GETARG_OID(1));
	if (scan->index->rd_index->indrelid != table.relid ||
		scan->index->rd_opcintype[0] != get_fn_expr_argtype(fcinfo->flinfo, 2))
		elog(ERROR, "index \"%s\" is not on this table and key",
			 RelationGetRelationName(scan->index));

	scan->direction = BackwardScanDirection;
	scan_where(scan, 1, BTEqualStrategyNumber, PG_GETARG_DATUM(2));
	fcinfo->isnull = !scan_next(scan);
	if (!fcinfo->isnull)
		row = ExecFetchSlotHeapTupleDatum(scan->slot);
	scan_close(scan);
	return row;
}

/* Lists all of a table's columns, and takes their values from a row of its type. */
static void
deform(Table *table, HeapTupleHeader given, Row *row)
{
	Relation heap = table_open(table->relid, RowExclusiveLock);
	TupleDesc shape = RelationGetDescr(heap);
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(given),
						   .t_data = given};

	if (shape->natts > TABLE_MAX_COLUMNS)
		elog(ERROR, "table \"%s\" has too many columns", RelationGetRelationName(heap));
	heap_deform_tuple(&tuple, shape, row->values, row->nulls);

	table->natts = shape->natts;
	for (int i = 0; i < shape->natts; i++)
	{
		table->columns[i] = "";
		table->attnums[i] = i + 1;
	}
	table_close(heap, NoLock);
}

PG_FUNCTION_INFO_V1(stay_insert_row);
Datum
stay_insert_row(PG_FUNCTION_ARGS)
{
	Table table = table_argument(fcinfo);
	RowWriter *writer;
	Row row;
	bool inserted = true;

	deform(&table, PG_GETARG_HEAPTUPLEHEADER(0), &row);
	writes_begin();
	writer = writer_open(&table);
	if (PG_GETARG_BOOL(1))
		inserted = writer_insert_if_new(writer, &row);
	else
		writer_insert(writer, &row);
	writer_close(writer);
	writes_end();
	PG_RETURN_BOOL(inserted);
}
