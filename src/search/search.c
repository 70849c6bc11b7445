/*
 * search.c
 *		stay.search(): its arguments, and pricing the page that it finds.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "core/errors.h"
#include "core/result.h"
#include "listing/quote.h"
#include "search/search.h"

/* A listing has no more, so more could match nothing. */
#define MAX_AMENITIES 500

enum
{
	ARG_AREA,
	ARG_CHECK_IN,
	ARG_CHECK_OUT,
	ARG_GUESTS,
	ARG_MIN_PRICE,
	ARG_MAX_PRICE,
	ARG_ROOM_TYPE,
	ARG_AMENITIES,
	ARG_ORDER_BY,
	ARG_PAGE_SIZE,
	ARG_AFTER,
	ARG_CURRENCY
};

static void
read_area(FunctionCallInfo fcinfo, Area *area)
{
	Datum geometry = required_argument(fcinfo, ARG_AREA, "area");
	Oid send;
	bool is_varlena;

	getTypeBinaryOutputInfo(get_fn_expr_argtype(fcinfo->flinfo, ARG_AREA), &send,
							&is_varlena);
	area_from_wkb(OidSendFunctionCall(send, geometry), area);
}

static void
want(Search *search, TermKind kind, char *name)
{
	Wanted *wanted = palloc(sizeof(Wanted));

	*wanted = (Wanted){kind, name, term_find(kind, name)};
	search->wanted = lappend(search->wanted, wanted);
}

static void
read_amenities_argument(FunctionCallInfo fcinfo, Search *search)
{
	Datum *names;
	bool *nulls;
	int count;

	deconstruct_array(PG_GETARG_ARRAYTYPE_P(ARG_AMENITIES), TEXTOID, -1, false,
					  TYPALIGN_INT, &names, &nulls, &count);
	check_range("the number of amenities", count, 0, MAX_AMENITIES);
	for (int i = 0; i < count; i++)
	{
		if (nulls[i])
			ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
					errmsg("an amenity must not be null"));
		want(search, TERM_AMENITY, TextDatumGetCString(names[i]));
	}
}

static void
read_prices(FunctionCallInfo fcinfo, Search *search)
{
	search->uses_price = !PG_ARGISNULL(ARG_MIN_PRICE) || !PG_ARGISNULL(ARG_MAX_PRICE) ||
						 search->page.order == ORDER_PRICE;
	search->min_price =
		PG_ARGISNULL(ARG_MIN_PRICE) ? 0 : PG_GETARG_INT64(ARG_MIN_PRICE);
	search->max_price =
		PG_ARGISNULL(ARG_MAX_PRICE) ? PG_INT64_MAX : PG_GETARG_INT64(ARG_MAX_PRICE);
	check_range("min_price", search->min_price, 0, PG_INT64_MAX);
	check_range("max_price", search->max_price, 0, PG_INT64_MAX);

	if (!PG_ARGISNULL(ARG_CURRENCY))
		search->currency = currency_check(optional_string(fcinfo, ARG_CURRENCY));
}

static void
read_arguments(FunctionCallInfo fcinfo, Search *search)
{
	read_area(fcinfo, &search->area);
	search->has_dates = !PG_ARGISNULL(ARG_CHECK_IN) || !PG_ARGISNULL(ARG_CHECK_OUT);
	if (search->has_dates)
		search->stay.nights = stay_dates_argument(fcinfo, ARG_CHECK_IN);
	search->stay.guests = guests_argument(fcinfo, ARG_GUESTS);

	page_init(&search->page,
			  TextDatumGetCString(required_argument(fcinfo, ARG_ORDER_BY, "order_by")),
			  DatumGetInt32(required_argument(fcinfo, ARG_PAGE_SIZE, "page_size")),
			  optional_string(fcinfo, ARG_AFTER));
	if (search->page.order == ORDER_DISTANCE)
		find_centre(search);

	read_prices(fcinfo, search);
	if (!PG_ARGISNULL(ARG_ROOM_TYPE))
		want(search, TERM_ROOM_TYPE, optional_string(fcinfo, ARG_ROOM_TYPE));
	if (!PG_ARGISNULL(ARG_AMENITIES))
		read_amenities_argument(fcinfo, search);
}

static void
return_hit(FunctionCallInfo fcinfo, Search *search, const Settings *settings,
		   const Hit *hit)
{
	ListingReader *reader = search->reader;
	Listing listing;
	Price price = {0};

	read_listing(reader, hit->listing_id, &listing);
	if (search->has_dates)
		price_stay(&listing, read_rates(reader, &listing, search->stay.nights),
				   settings, &search->stay, &price);

	result_append(fcinfo, &(Row){{Int64GetDatum(listing.id), Int64GetDatum(price.total),
								  CStringGetTextDatum(listing.currency),
								  Int64GetDatum(search->matches),
								  CStringGetTextDatum(page_cursor(&search->page, hit))},
								 {false, !search->has_dates}});
}

PG_FUNCTION_INFO_V1(stay_search);
Datum
stay_search(PG_FUNCTION_ARGS)
{
	Search search = {.context = CurrentMemoryContext, .now = clock_now()};
	Settings settings;
	int count;

	read_arguments(fcinfo, &search);
	search.reader = reader_open_for_many();
	gather_matches(&search);

	InitMaterializedSRF(fcinfo, 0);
	settings_read(&settings);
	count = page_finish(&search.page);
	for (int i = 0; i < count; i++)
		return_hit(fcinfo, &search, &settings, &search.page.hits[i]);

	reader_close(search.reader);
	return (Datum) 0;
}
