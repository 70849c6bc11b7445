/*
 * price.c
 *		The price of a stay; see price.h.
 */
#include "postgres.h"

#include "listing/price.h"

#define WEEKLY_NIGHTS 7
#define MONTHLY_NIGHTS 28

static int64
share_of(int64 amount, int64 ppm)
{
	return money_scale(amount, ppm, PPM);
}

/* The first line is always there; the others only if they come to something. */
static void
add_line(Price *price, const char *kind, const char *label, int64 amount)
{
	if (amount == 0 && price->nlines > 0)
		return;
	price->lines[price->nlines++] = (PriceLine){kind, label, amount};
	price->total += amount;
}

static int32
fee_ppm(int64 own, const Settings *settings, Setting setting)
{
	return own != UNSET ? own : settings->values[setting];
}

Terms
listing_terms(const Listing *listing, const Settings *settings)
{
	return (Terms){.cleaning_fee = listing->cleaning_fee,
				   .extra_guest_fee = listing->extra_guest_fee,
				   .guests_included = listing->guests_included,
				   .weekly_discount = listing->weekly_discount,
				   .monthly_discount = listing->monthly_discount,
				   .guest_fee =
					   fee_ppm(listing->guest_fee, settings, SETTING_GUEST_FEE),
				   .host_fee = fee_ppm(listing->host_fee, settings, SETTING_HOST_FEE),
				   .taxes = listing->taxes};
}

/* Starts a price with its accommodation.  "nightly" is the sum of the nights' prices.
 */
static void
add_accommodation(Price *price, const Terms *terms, int64 nightly, int32 nights,
				  int32 guests)
{
	int64 extra_guests = Max(guests - terms->guests_included, 0);

	price->total = price->nlines = 0;
	add_line(price, "nights", psprintf(nights == 1 ? "%d night" : "%d nights", nights),
			 nightly);
	if (nights >= MONTHLY_NIGHTS && terms->monthly_discount != UNSET)
		add_line(price, "discount", "Monthly discount",
				 -share_of(nightly, terms->monthly_discount));
	else if (nights >= WEEKLY_NIGHTS && terms->weekly_discount != UNSET)
		add_line(price, "discount", "Weekly discount",
				 -share_of(nightly, terms->weekly_discount));
	add_line(price, "extra_guests", "Extra guests",
			 extra_guests * nights * terms->extra_guest_fee);
}

/* Completes a price that has its accommodation.  With no nights there is no cleaning.
 */
static void
add_charges(Price *price, const Terms *terms, int64 nights, int32 guests)
{
	Tax taxes[MAX_TAXES];
	int ntaxes = unpack_taxes(terms->taxes, taxes);
	int64 taxable;

	if (nights > 0)
		add_line(price, "cleaning", "Cleaning", terms->cleaning_fee);

	taxable = price->total;
	price->host_fee = share_of(taxable, terms->host_fee);
	add_line(price, "service_fee", "Service fee", share_of(taxable, terms->guest_fee));

	for (const Tax *tax = taxes; tax < taxes + ntaxes; tax++)
		add_line(price, "tax", tax->name,
				 share_of(taxable, tax->ppm) +
					 nights * (tax->per_night + guests * tax->per_guest_night));
}

/* For a stay that the rules allow. */
void
price_stay(const Listing *listing, List *rates, const Settings *settings,
		   const Stay *stay, Price *price)
{
	Terms terms = listing_terms(listing, settings);
	int32 nights = stay->nights.end - stay->nights.first;
	int64 nightly = 0;

	for (DateADT night = stay->nights.first; night < stay->nights.end; night++)
		nightly += rate_on(listing, rates, night)->price;

	add_accommodation(price, &terms, nightly, nights, stay->guests);
	add_charges(price, &terms, nights, stay->guests);
}

/*
 * For a booking with other nights or guests.  "forfeit" is what is kept of the
 * nights that it has dropped.  With that, the accommodation comes to at most
 * "most", so that a stay that loses its discount does not cost more for less.
 */
void
price_altered(const Terms *terms, int64 nightly, int32 nights, int32 guests,
			  int64 forfeit, int64 most, Price *price)
{
	add_accommodation(price, terms, nightly, nights, guests);
	add_line(price, "forfeit", "Dropped nights", forfeit);
	if (price->total > most)
		add_line(price, "discount", "Earlier discount", most - price->total);
	add_charges(price, terms, nights, guests);
}

/* For what is kept of a cancelled booking. */
void
price_kept(const Terms *terms, int64 accommodation, int32 spent_nights, int32 guests,
		   Price *price)
{
	price->total = price->nlines = 0;
	add_line(price, "nights", "Accommodation kept", accommodation);
	add_charges(price, terms, spent_nights, guests);
}

/* The total is rounded once, and each line takes what its running sum adds. */
void
price_convert(Price *price, ExchangeRate rate)
{
	int64 sum = 0;

	price->total = 0;
	for (PriceLine *line = price->lines; line < price->lines + price->nlines; line++)
	{
		sum += line->amount;
		line->amount =
			money_scale(sum, rate.numerator, rate.denominator) - price->total;
		price->total += line->amount;
	}
}
