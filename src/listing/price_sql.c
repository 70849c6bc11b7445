/*
 * price_sql.c
 *		Prices and their terms as SQL stores them, and pricing from SQL.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "utils/typcache.h"

#include "core/fields.h"
#include "core/json.h"
#include "core/result.h"
#include "listing/price.h"

/* The attributes of stay_internal.terms. */
enum
{
	CLEANING_FEE,
	EXTRA_GUEST_FEE,
	GUESTS_INCLUDED,
	WEEKLY_DISCOUNT,
	MONTHLY_DISCOUNT,
	GUEST_FEE,
	HOST_FEE,
	TAXES,
	EXTRAS,
	COUPON
};

ArrayType *
nightly_prices(const Listing *listing, List *rates, Nights nights)
{
	int count = nights.end - nights.first;
	Datum *prices = palloc(count * sizeof(Datum));

	for (int i = 0; i < count; i++)
		prices[i] = Int64GetDatum(rate_on(listing, rates, nights.first + i)->price);
	return construct_array(prices, count, INT8OID, sizeof(int64), FLOAT8PASSBYVAL,
						   TYPALIGN_DOUBLE);
}

Jsonb *
price_lines(const Price *price)
{
	JsonbParseState *json = NULL;

	pushJsonbValue(&json, WJB_BEGIN_ARRAY, NULL);
	for (int i = 0; i < price->nlines; i++)
	{
		pushJsonbValue(&json, WJB_BEGIN_OBJECT, NULL);
		json_add_string(&json, "kind", price->lines[i].kind);
		json_add_string(&json, "label", price->lines[i].label);
		json_add_integer(&json, "amount", price->lines[i].amount);
		pushJsonbValue(&json, WJB_END_OBJECT, NULL);
	}
	return JsonbValueToJsonb(pushJsonbValue(&json, WJB_END_ARRAY, NULL));
}

static JsonbValue *
line_part(const JsonbValue *line, const char *key)
{
	return getKeyJsonValueFromContainer(line->val.binary.data, key, strlen(key), NULL);
}

static char *
line_string(const JsonbValue *line, const char *key)
{
	const JsonbValue *part = line_part(line, key);

	return pnstrdup(part->val.string.val, part->val.string.len);
}

/* The reverse of price_lines(), for lines that it made. */
void
price_read_lines(Jsonb *lines, Price *price)
{
	price->nlines = Min(JB_ROOT_COUNT(lines), MAX_PRICE_LINES);
	for (int i = 0; i < price->nlines; i++)
	{
		const JsonbValue *line = getIthJsonbValueFromContainer(&lines->root, i);
		Datum amount = NumericGetDatum(line_part(line, "amount")->val.numeric);

		price->lines[i] =
			(PriceLine){line_string(line, "kind"), line_string(line, "label"),
						DatumGetInt64(DirectFunctionCall1(numeric_int8, amount))};
	}
}

static Datum
coupon_datum(const Coupon *coupon, Oid type)
{
	TupleDesc shape = lookup_rowtype_tupdesc(type, -1);
	Row row = {{CStringGetTextDatum(coupon->code), BoolGetDatum(coupon->by_platform),
				Int64GetDatum(coupon->numerator), Int64GetDatum(coupon->denominator),
				Int64GetDatum(coupon->most)}};
	HeapTuple tuple = heap_form_tuple(shape, row.values, row.nulls);

	ReleaseTupleDesc(shape);
	return HeapTupleGetDatum(tuple);
}

Datum
terms_datum(const Terms *terms, Oid type)
{
	TupleDesc shape = lookup_rowtype_tupdesc(type, -1);
	Row row = {{[CLEANING_FEE] = Int64GetDatum(terms->cleaning_fee),
				[EXTRA_GUEST_FEE] = Int64GetDatum(terms->extra_guest_fee),
				[GUESTS_INCLUDED] = Int32GetDatum(terms->guests_included),
				[WEEKLY_DISCOUNT] = Int32GetDatum(terms->weekly_discount),
				[MONTHLY_DISCOUNT] = Int32GetDatum(terms->monthly_discount),
				[GUEST_FEE] = Int32GetDatum(terms->guest_fee),
				[HOST_FEE] = Int32GetDatum(terms->host_fee),
				[TAXES] = PointerGetDatum(terms->taxes),
				[EXTRAS] = PointerGetDatum(terms->extras)},
			   {[EXTRAS] = !terms->extras, [COUPON] = !terms->coupon.code}};
	HeapTuple tuple;

	if (terms->coupon.code)
		row.values[COUPON] =
			coupon_datum(&terms->coupon, TupleDescAttr(shape, COUPON)->atttypid);
	tuple = heap_form_tuple(shape, row.values, row.nulls);
	ReleaseTupleDesc(shape);
	return HeapTupleGetDatum(tuple);
}

static Datum
term(HeapTupleHeader terms, int attribute)
{
	bool isnull;

	return GetAttributeByNum(terms, attribute + 1, &isnull);
}

/* From a row that has the fields "extras" and "coupon". */
void
read_options(HeapTupleHeader row, Terms *terms)
{
	HeapTupleHeader coupon;

	if (!field_is_null(row, "extras"))
		terms->extras = DatumGetArrayTypeP(field(row, "extras"));
	if (field_is_null(row, "coupon"))
		return;
	coupon = DatumGetHeapTupleHeader(field(row, "coupon"));
	terms->coupon = (Coupon){
		field_string(coupon, "code"), DatumGetBool(field(coupon, "by_platform")),
		field_int64(coupon, "numerator"), field_int64(coupon, "denominator"),
		field_int64(coupon, "most")};
}

static Terms
terms_argument(FunctionCallInfo fcinfo, int number)
{
	HeapTupleHeader row = PG_GETARG_HEAPTUPLEHEADER(number);
	Terms terms = {.cleaning_fee = DatumGetInt64(term(row, CLEANING_FEE)),
				   .extra_guest_fee = DatumGetInt64(term(row, EXTRA_GUEST_FEE)),
				   .guests_included = DatumGetInt32(term(row, GUESTS_INCLUDED)),
				   .weekly_discount = DatumGetInt32(term(row, WEEKLY_DISCOUNT)),
				   .monthly_discount = DatumGetInt32(term(row, MONTHLY_DISCOUNT)),
				   .guest_fee = DatumGetInt32(term(row, GUEST_FEE)),
				   .host_fee = DatumGetInt32(term(row, HOST_FEE)),
				   .taxes = DatumGetArrayTypeP(term(row, TAXES))};

	read_options(row, &terms);
	return terms;
}

/* As a stay_internal.price. */
static Datum
price_result(FunctionCallInfo fcinfo, const Price *price)
{
	Row row = {{Int64GetDatum(price->total), Int64GetDatum(price->host_fee),
				JsonbPGetDatum(price_lines(price))}};

	return result_row(fcinfo, &row);
}

PG_FUNCTION_INFO_V1(stay_price_altered);
Datum
stay_price_altered(PG_FUNCTION_ARGS)
{
	Terms terms = terms_argument(fcinfo, 0);
	Price price;

	price_altered(&terms, PG_GETARG_INT64(1), PG_GETARG_INT32(2), PG_GETARG_INT32(3),
				  PG_GETARG_INT64(4), PG_GETARG_INT64(5), &price);
	return price_result(fcinfo, &price);
}

PG_FUNCTION_INFO_V1(stay_price_kept);
Datum
stay_price_kept(PG_FUNCTION_ARGS)
{
	Terms terms = terms_argument(fcinfo, 0);
	Price price;

	price_kept(&terms, PG_GETARG_INT64(1), PG_GETARG_INT32(2), PG_GETARG_INT32(3),
			   &price);
	return price_result(fcinfo, &price);
}

PG_FUNCTION_INFO_V1(stay_convert_lines);
Datum
stay_convert_lines(PG_FUNCTION_ARGS)
{
	ExchangeRate rate = {PG_GETARG_INT64(1), PG_GETARG_INT64(2)};
	Price price;

	if (rate.numerator == rate.denominator)
		PG_RETURN_DATUM(PG_GETARG_DATUM(0));
	price_read_lines(PG_GETARG_JSONB_P(0), &price);
	price_convert(&price, rate);
	PG_RETURN_JSONB_P(price_lines(&price));
}
