/*
 * confirm.c
 *		stay.confirm(), which leaves all but the usual payment to confirm.sql.
 */
#include "postgres.h"

#include "core/errors.h"
#include "core/fields.h"
#include "core/result.h"
#include "listing/quote.h"
#include "payments/payments.h"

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
		return call_by_name("confirm_any", 4, fcinfo->args);
	result = booking_of_row(confirmed);
	row = booking_result(&result);
	return result_row(fcinfo, &row);
}
