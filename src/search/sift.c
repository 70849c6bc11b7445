/*
 * sift.c
 *		Judging the listings of a tile against a search, 64 at a time.
 *
 * Each step narrows a mask of slots, and a part of the tile is read only if some
 * listing still depends on it.
 */
#include "postgres.h"

#include "search/search.h"

static Slots
with_wanted_terms(const Search *search, RowScan *tile, Slots slots)
{
	int count;
	const TileTerm *terms = tile_part(tile, PART_TERMS, sizeof(TileTerm), &count);
	ListCell *cell;

	foreach(cell, search->wanted)
	{
		int64 id = ((Wanted *) lfirst(cell))->id;
		int low = 0, high = count;

		while (low < high)
		{
			int middle = (low + high) / 2;

			if (terms[middle].id < id)
				low = middle + 1;
			else
				high = middle;
		}
		slots &= low < count && terms[low].id == id ? terms[low].slots : 0;
	}
	return slots;
}

static LocalTime
time_in_zone(Search *search, int64 term)
{
	MemoryContext caller;
	ZoneTime *zone;
	ListCell *cell;

	foreach(cell, search->zone_times)
		if (((ZoneTime *) lfirst(cell))->term == term)
			return ((ZoneTime *) lfirst(cell))->now;

	caller = MemoryContextSwitchTo(search->context);
	zone = palloc(sizeof(ZoneTime));
	*zone =
		(ZoneTime){term, zone_local_time(zone_lookup(term_name(term)), search->now)};
	search->zone_times = lappend(search->zone_times, zone);
	MemoryContextSwitchTo(caller);
	return zone->now;
}

/* check_notice(), for all slots. */
static Slots
with_notice(Search *search, const TileListings *head)
{
	Slots slots = 0;

	for (int i = 0; i < head->nzones; i++)
	{
		LocalTime now = time_in_zone(search, head->groups[i].id);
		int64 days_ahead = (int64) search->stay.nights.first - now.day;

		if (days_ahead > 0)
			slots |= head->groups[i].slots &
					 slices_at_least(head->booking_window_days, days_ahead);
		else if (days_ahead == 0)
			slots |=
				head->groups[i].slots & slices_above(head->same_day_cutoff, now.second);
	}
	return slots;
}

/* The slots that have one of the nights closed or held.  "known" is from the origin. */
static Slots
with_closed_nights(const Search *search, RowScan *tile, Nights known)
{
	int nclosed, nholds;
	const Slots *closed = tile_part(tile, PART_CLOSED, sizeof(Slots), &nclosed);
	const TileHold *holds = tile_part(tile, PART_HOLDS, sizeof(TileHold), &nholds);
	Slots slots = 0;

	for (int night = Max(known.first, 0); night < Min(known.end, nclosed); night++)
		slots |= closed[night];
	for (int i = 0; i < nholds; i++)
		if (nights_overlap(holds[i].nights, search->stay.nights) &&
			!has_expired(holds[i].expires_at, search->now))
			slots |= holds[i].slot;
	return slots;
}

/* Finds the rules of a date, if it has its own, among those from *rule on. */
static bool
find_rules(const TileRule **rule, const TileRule *end, int day, DateRules *rules)
{
	while (*rule < end && (*rule)->end <= day)
		++*rule;
	if (*rule == end || (*rule)->first > day)
		return false;

	*rules = (DateRules){(*rule)->min_nights, (*rule)->max_nights,
						 (*rule)->closed_to_arrival, (*rule)->closed_to_departure};
	return true;
}

/* Those of the slots whose minimum, maximum and closed dates allow the stay. */
static Slots
within_rules(RowScan *tile, const TileListings *head, Nights known, Slots slots)
{
	int32 nights = known.end - known.first;
	Slots allowed = slices_at_most(head->min_nights, nights) &
					slices_at_least(head->max_nights, nights);
	Slots special = slots & head->has_rules;
	int count;
	const TileRule *rules =
		special ? tile_part(tile, PART_RULES, sizeof(TileRule), &count) : NULL;

	while (special)
	{
		int slot = pop_slot(&special);
		const TileRule *rule = rules + head->first_rule[slot];
		const TileRule *end = rules + head->first_rule[slot + 1];
		DateRules arrival = {1, MAX_STAY_NIGHTS}, departure = {0};

		if (find_rules(&rule, end, known.first, &arrival))
			allowed |= SLOT(slot); /* the listing's own limits are replaced */
		find_rules(&rule, end, known.end, &departure);
		if (check_date_rules(&arrival, &departure, nights) != OUTCOME_OK)
			allowed &= ~SLOT(slot);
	}
	return slots & allowed;
}

/* The slots that can take the stay.  Those that the tile cannot tell go in *unsure. */
static Slots
bookable(Search *search, RowScan *tile, const TileListings *head, Slots slots,
		 Slots *unsure)
{
	Nights nights = search->stay.nights;
	Nights known = {nights.first - head->origin, nights.end - head->origin};

	slots &= head->arrival_days[weekday_of(nights.first)] & with_notice(search, head);
	if (slots)
		slots &= ~with_closed_nights(search, tile, known);

	/* Before the origin only if the clock has been set back. */
	if (known.first < 0)
		*unsure = slots;
	else if (known.end >= TILE_HORIZON)
		*unsure = slots & head->beyond_horizon;
	return within_rules(tile, head, known, slots & ~*unsure);
}

static const Conversion *
conversion_of_term(Search *search, int64 term)
{
	Conversion *conversion;
	ListCell *cell;

	foreach(cell, search->conversions)
		if (((Conversion *) lfirst(cell))->term == term)
			return lfirst(cell);

	conversion = conversion_from(search, term_name(term));
	conversion->term = term;
	return conversion;
}

/* Offers those of the slots whose keys, in this column, could get on the page. */
#define offer_by(search, head, column, slots)                                          \
	offer_sliced(&(search)->page, (head)->ids, (head)->column,                         \
				 lengthof((head)->column), slots)

static inline void
offer_sliced(ResultPage *page, const int64 *ids, const Slots *keys, int width,
			 Slots slots)
{
	slots &= sliced_at_most(keys, width, page->worst_key);
	while (slots)
	{
		int slot = pop_slot(&slots);

		page_offer(page, get_sliced(keys, width, slot), ids[slot]);
	}
}

/* Those of one currency's slots that the bounds allow.  Offers them, if by price. */
static Slots
within_prices(Search *search, const TileListings *head, int64 currency, Slots slots)
{
	const Conversion *conversion = conversion_of_term(search, currency);
	bool by_price = search->page.order == ORDER_PRICE;

	if (conversion->rate.numerator == conversion->rate.denominator)
	{
		slots &= slices_at_least(head->nightly_price, search->min_price) &
				 slices_at_most(head->nightly_price, search->max_price);
		if (by_price)
			offer_by(search, head, nightly_price, slots);
		return slots;
	}

	for (Slots rest = slots; rest;)
	{
		int slot = pop_slot(&rest);
		int64 price = slices_get(head->nightly_price, slot);

		if (!price_qualifies(search, conversion, &price))
			slots &= ~SLOT(slot);
		else if (by_price)
			page_offer(&search->page, price, head->ids[slot]);
	}
	return slots;
}

/* Counts and offers slots that qualify in all but their price. */
static void
take_matches(Search *search, const TileListings *head, Slots slots)
{
	for (int i = 0; search->uses_price && i < head->ncurrencies; i++)
	{
		const TileTerm *currency = &head->groups[head->nzones + i];

		if (slots & currency->slots)
			slots &= ~currency->slots |
					 within_prices(search, head, currency->id, slots & currency->slots);
	}
	search->matches += pg_popcount64(slots);

	if (search->page.order == ORDER_BEST)
		offer_by(search, head, best_rank, slots);
	else if (search->page.order == ORDER_RATING)
		offer_by(search, head, rating_rank, slots);
	else if (search->page.order == ORDER_DISTANCE)
		while (slots)
		{
			int slot = pop_slot(&slots);

			page_offer(&search->page, distance_key(search, head->positions[slot]),
					   head->ids[slot]);
		}
}

/* Judges the current tile's listings, but for those that have changed since. */
void
sift_tile(Search *search, RowScan *tile, const TileListings *head, Slots changed)
{
	Slots slots =
		head->used & ~changed & slices_at_least(head->max_guests, search->stay.guests);
	Slots unsure = 0, inside;

	if (slots && search->wanted)
		slots = with_wanted_terms(search, tile, slots);
	if (slots && search->has_dates)
		slots = bookable(search, tile, head, slots, &unsure);

	inside =
		area_select(&search->area, tile_bounds(tile), head->positions, slots | unsure);
	if (slots & inside)
		take_matches(search, head, slots & inside);

	for (unsure &= inside; unsure;)
	{
		Listing listing;

		read_listing(search->reader, head->ids[pop_slot(&unsure)], &listing);
		judge_listing(search, &listing);
	}
}
