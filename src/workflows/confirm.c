/*
 * confirm.c
 *		stay.confirm(), which leaves all but the usual payment to confirm.sql.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"

#include "core/errors.h"
#include "core/fields.h"
#include "core/result.h"
#include "listing/quote.h"
#include "payments/payments.h"

static Datum
confirm_any(FunctionCallInfo given)
{
	LOCAL_FCINFO(fcinfo, 4);
	FmgrInfo function;

	fmgr_info(internal_function("confirm_any"), &function);
	InitFunctionCallInfoData(*fcinfo, &function, 4, DEFAULT_COLLATION_OID, NULL, NULL);
	memcpy(fcinfo->args, given->args, 4 * sizeof(NullableDatum));
	return FunctionCallInvoke(fcinfo);
}

PG_FUNCTION_INFO_V1(stay_confirm);
Datum
stay_confirm(PG_FUNCTION_ARGS)
{
	text *provider_ref = key_argument(fcinfo, 1, "provider_ref");
	const char *currency = currency_argument(fcinfo, 3);
	int64 id = DatumGetInt64(required_argument(fcinfo, 0, "booking_id"));
	HeapTupleHeader booking, confirmed = NULL;
	Booking result;
	Row row;

	writes_begin();
	booking = booking_lock(id);
	if ((PG_ARGISNULL(2) ||
		 PG_GETARG_INT64(2) == field_int64(booking, "guest_total")) &&
		(currency == NULL ||
		 strcmp(currency, field_string(booking, "guest_currency")) == 0))
		confirmed = receive_usual_payment(booking, provider_ref);
	writes_end();

	if (confirmed == NULL)
		return confirm_any(fcinfo);
	result = booking_of_row(confirmed);
	row = booking_result(&result);
	return result_row(fcinfo, &row);
}
