/*
 * worker.c
 *		The background worker that makes a database's requests.
 *
 * It commits a claim before it sends anything, and takes each response to SQL in a
 * transaction of its own.  If it dies, its jobs return when their leases end.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/ipc.h"
#include "storage/pmsignal.h"
#include "utils/datum.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "http/http.h"
#include "jobs/runner.h"
#include "jobs/signals.h"

#define BUSY_WAIT_MS 10
#define IDLE_WAIT_MS 250

/* A stay_internal.http_call that is under way. */
typedef struct Call
{
	MemoryContext context;
	Oid type;
	Datum row;
} Call;

PGDLLEXPORT void stay_http_worker_main(Datum unused);

static int in_flight;

static Datum
attribute(Datum row, const char *name, bool *isnull)
{
	return GetAttributeByName(DatumGetHeapTupleHeader(row), name, isnull);
}

static void *
pointer_attribute(Datum row, const char *name)
{
	bool isnull;
	Datum value = attribute(row, name, &isnull);

	return isnull ? NULL : PG_DETOAST_DATUM(value);
}

static void
start_call(Datum row, Oid type)
{
	MemoryContext context =
		AllocSetContextCreate(TopMemoryContext, "stay request", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Call *call = palloc(sizeof(Call));
	bool isnull;
	Datum asked;
	Request request;

	*call = (Call){context, type, datumCopy(row, false, -1)};
	asked = attribute(call->row, "request", &isnull);
	request = (Request){
		.method = text_to_cstring(pointer_attribute(asked, "method")),
		.url = text_to_cstring(pointer_attribute(asked, "url")),
		.headers = pointer_attribute(asked, "headers"),
		.body = pointer_attribute(asked, "body"),
		.max_bytes = DatumGetInt32(attribute(asked, "max_bytes", &isnull)),
		.timeout_ms = DatumGetInt32(attribute(call->row, "timeout_ms", &isnull)),
		.allowed = pointer_attribute(call->row, "allowed")};
	transfer_start(&request, context, call);
	in_flight++;
	MemoryContextSwitchTo(caller);
}

/* Runs a query for calls in a transaction of its own, and readies them.  Returns how
 * many. */
static int
step(const char *query, int nargs, Oid *types, Datum *values, const char *nulls)
{
	int count;

	StartTransactionCommand();
	if (!runner_begin_step())
		proc_exit(0);

	SPI_connect();
	if (SPI_execute_with_args(query, nargs, types, values, nulls, false, 0) !=
		SPI_OK_SELECT)
		elog(ERROR, "could not execute \"%s\"", query);
	count = SPI_processed;
	for (int i = 0; i < count; i++)
	{
		bool isnull;

		start_call(
			SPI_getbinval(SPI_tuptable->vals[i], SPI_tuptable->tupdesc, 1, &isnull),
			SPI_gettypeid(SPI_tuptable->tupdesc, 1));
	}
	SPI_finish();

	PopActiveSnapshot();
	CommitTransactionCommand();
	pgstat_report_stat(false);
	return count;
}

static int
claim(void)
{
	Oid types[] = {INT4OID};
	Datum values[] = {Int32GetDatum(HTTP_MAX_TRANSFERS - in_flight)};

	return step("SELECT stay_internal.http_claim($1)", 1, types, values, NULL);
}

static void
settle(Call *call, const Response *response)
{
	Oid types[] = {call->type, INT4OID, JSONBOID, BYTEAOID, TEXTOID, BOOLOID};
	Datum values[] = {call->row,
					  Int32GetDatum(response->status),
					  JsonbPGetDatum(response->headers),
					  PointerGetDatum(response->body),
					  0,
					  BoolGetDatum(response->was_sent)};

	if (response->error)
		values[4] = PointerGetDatum(cstring_to_text(response->error));
	step("SELECT stay_internal.http_settle($1, ROW($2, $3, $4, $5, $6))",
		 lengthof(types), types, values, response->error ? "      " : "    n ");
	MemoryContextDelete(call->context);
	in_flight--;
}

/* One turn: claim, move bytes, and hand back what has come. */
static void
take_turn(bool may_claim, MemoryContext scratch)
{
	static TimestampTz next_claim;
	Response response;
	Call *call;

	/* Before the claim, so that a job is either seen by it or ends the sleep. */
	ConditionVariablePrepareToSleep(signals_arrived());
	if (may_claim && in_flight < HTTP_MAX_TRANSFERS &&
		(in_flight == 0 || GetCurrentTimestamp() >= next_claim))
	{
		claim();
		next_claim = TimestampTzPlusMilliseconds(GetCurrentTimestamp(), BUSY_WAIT_MS);
	}

	pgstat_report_activity(STATE_IDLE,
						   in_flight > 0 ? "making requests" : "waiting for jobs");
	if (in_flight == 0)
		ConditionVariableTimedSleep(signals_arrived(), IDLE_WAIT_MS, PG_WAIT_EXTENSION);
	ConditionVariableCancelSleep();
	if (in_flight > 0)
		transfers_advance(BUSY_WAIT_MS);

	MemoryContextSwitchTo(scratch);
	while (!runners_are_paused() && (call = transfer_next_done(&response)) != NULL)
	{
		settle(call, &response);
		MemoryContextSwitchTo(scratch);
	}
	MemoryContextReset(scratch);
}

void
stay_http_worker_main(Datum unused)
{
	MemoryContext scratch =
		AllocSetContextCreate(TopMemoryContext, "stay turn", ALLOCSET_DEFAULT_SIZES);

	background_enlist(HTTP_WORKER, "stay http");
	CommitTransactionCommand();

	for (;;)
	{
		bool is_stopping = background_is_asked_to_stop();

		runner_check_signals();
		if ((is_stopping && (in_flight == 0 || runners_are_paused())) ||
			background_database_is_wanted() || !PostmasterIsAlive())
			proc_exit(0);
		take_turn(!is_stopping && !runners_are_paused(), scratch);
	}
}

PG_FUNCTION_INFO_V1(stay_http_worker_runs);
Datum
stay_http_worker_runs(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(background_is_running(HTTP_WORKER));
}

PG_FUNCTION_INFO_V1(stay_start_http_worker);
Datum
stay_start_http_worker(PG_FUNCTION_ARGS)
{
	bool is_missing = !background_is_running(HTTP_WORKER);

	if (is_missing)
		background_start("stay_http_worker_main", HTTP_WORKER, "");
	PG_RETURN_INT32(is_missing);
}
