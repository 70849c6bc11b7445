/*
 * shares.c
 *		Who gets what of the money that has been paid for a booking.
 */
#include "postgres.h"

#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "core/fields.h"
#include "core/result.h"
#include "payments/payments.h"

static Leg *
add_leg(Shares *shares, const char *account, const char *currency, int64 amount)
{
	shares->legs[shares->nlegs] = (Leg){{account, currency}, amount};
	return &shares->legs[shares->nlegs++];
}

static char *
account_of(const char *prefix, HeapTupleHeader booking, const char *id)
{
	return psprintf("%s:%lld", prefix, (long long) field_int64(booking, id));
}

static bool
is_platforms_coupon(HeapTupleHeader booking)
{
	Terms terms = {0};

	read_options(DatumGetHeapTupleHeader(field(booking, "terms")), &terms);
	return terms.coupon.by_platform;
}

/*
 * "price" has the total, host_fee and lines that the money is for: the booking
 * itself, or what was kept of it.  While that is not all paid, each share is in
 * proportion, and the host's takes the remainder.  A total of nothing, which the
 * platform's coupon can bring about, counts as all paid.
 */
void
share_out(HeapTupleHeader booking, HeapTupleHeader price, const Bill *bill,
		  Shares *shares)
{
	const char *currency = currency_check(field_string(booking, "currency"));
	const char *guest_currency =
		currency_check(field_string(booking, "guest_currency"));
	int64 whole = Max(field_int64(price, "total"), 1);
	int64 paid = field_int64(price, "total") == 0 ? whole : bill->paid;
	int64 revenue = field_int64(price, "host_fee");
	Leg *host, *platform;
	Price parts;

	shares->nlegs = 0;
	shares->host_share = bill->paid - bill->host_goodwill;
	add_leg(shares, account_of("guest_owed", booking, "guest_id"), guest_currency,
			-bill->received);
	host = add_leg(shares, account_of("host_pending", booking, "host_id"), currency, 0);
	platform = add_leg(shares, "platform:revenue", currency, 0);

	price_read_lines(DatumGetJsonbP(field(price, "lines")), &parts);
	for (const PriceLine *line = parts.lines; line < parts.lines + parts.nlines; line++)
		if (strcmp(line->kind, "service_fee") == 0 ||
			(strcmp(line->kind, "coupon") == 0 && is_platforms_coupon(booking)))
			revenue += line->amount;
		else if (strcmp(line->kind, "tax") == 0)
		{
			int64 tax = money_scale(line->amount, paid, whole);

			add_leg(shares, psprintf("tax:%s", line->label), currency, tax);
			shares->host_share -= tax;
		}

	revenue = money_scale(revenue, paid, whole);
	shares->host_share -= revenue;
	host->amount = shares->host_share - bill->penalty;
	platform->amount = revenue + bill->penalty - bill->platform_goodwill;

	if (guest_currency != currency)
	{
		add_leg(shares, "platform:fx", guest_currency, bill->received);
		add_leg(shares, "platform:fx", currency,
				bill->host_goodwill + bill->platform_goodwill - bill->paid);
	}
}

/* As a stay_internal.leg[]. */
Datum
shares_datum(const Shares *shares, Oid array_type)
{
	Oid type = get_element_type(array_type);
	TupleDesc shape = lookup_rowtype_tupdesc(type, -1);
	Datum legs[lengthof(shares->legs)];

	for (int i = 0; i < shares->nlegs; i++)
	{
		const Leg *leg = &shares->legs[i];
		Row row = {{CStringGetTextDatum(leg->account.name),
					CStringGetTextDatum(leg->account.currency),
					Int64GetDatum(leg->amount)}};

		legs[i] = HeapTupleGetDatum(heap_form_tuple(shape, row.values, row.nulls));
	}
	ReleaseTupleDesc(shape);
	return PointerGetDatum(
		construct_array(legs, shares->nlegs, type, -1, false, TYPALIGN_DOUBLE));
}

PG_FUNCTION_INFO_V1(stay_share_out);
Datum
stay_share_out(PG_FUNCTION_ARGS)
{
	HeapTupleHeader booking = PG_GETARG_HEAPTUPLEHEADER(0),
					row = PG_GETARG_HEAPTUPLEHEADER(1);
	Bill bill = {field_int64(row, "paid"), field_int64(row, "host_goodwill"),
				 field_int64(row, "platform_goodwill"), field_int64(row, "penalty"),
				 field_int64(row, "received")};
	TupleDesc result;
	Shares shares;

	share_out(booking,
			  field_is_null(row, "kept") ? booking
										 : DatumGetHeapTupleHeader(field(row, "kept")),
			  &bill, &shares);
	get_call_result_type(fcinfo, NULL, &result);
	return result_row(
		fcinfo, &(Row){{Int64GetDatum(shares.host_share),
						shares_datum(&shares, TupleDescAttr(result, 1)->atttypid)}});
}
