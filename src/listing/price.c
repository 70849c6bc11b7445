/*
 * price.c
 *		The price of a stay; see price.h.
 */
#include "postgres.h"

#include "core/fields.h"
#include "listing/price.h"

#define WEEKLY_NIGHTS 7
#define MONTHLY_NIGHTS 28

static int64
share_of(int64 amount, int64 ppm)
{
	return ppm == 0 ? 0 : money_scale(amount, ppm, PPM);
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

int32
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

static const char *
nights_label(int32 nights)
{
	return psprintf(nights == 1 ? "%d night" : "%d nights", nights);
}

/* Starts a price.  "nightly" is the sum of the nights' prices. */
static void
add_accommodation(Price *price, const Terms *terms, const char *label, int64 nightly,
				  int32 nights, int32 guests)
{
	int64 extra_guests = Max(guests - terms->guests_included, 0);

	price->total = price->nlines = 0;
	add_line(price, "nights", label, nightly);
	if (nights >= MONTHLY_NIGHTS && terms->monthly_discount != UNSET)
		add_line(price, "discount", "Monthly discount",
				 -share_of(nightly, terms->monthly_discount));
	else if (nights >= WEEKLY_NIGHTS && terms->weekly_discount != UNSET)
		add_line(price, "discount", "Weekly discount",
				 -share_of(nightly, terms->weekly_discount));
	add_line(price, "extra_guests", "Extra guests",
			 extra_guests * nights * terms->extra_guest_fee);
}

static void
add_coupon(Price *price, const Coupon *coupon, int64 accommodation)
{
	add_line(price, "coupon", coupon->code,
			 -Min(money_scale(accommodation, coupon->numerator, coupon->denominator),
				  coupon->most));
}

static void
add_extras(Price *price, ArrayType *extras, int64 nights, int32 guests)
{
	Datum *rows;
	int count;

	deconstruct_array(extras, ARR_ELEMTYPE(extras), -1, false, TYPALIGN_DOUBLE, &rows,
					  NULL, &count);
	for (int i = 0; i < Min(count, MAX_EXTRAS); i++)
	{
		HeapTupleHeader extra = DatumGetHeapTupleHeader(rows[i]);
		const char *per = field_string(extra, "per");
		int64 times = strcmp(per, "stay") == 0	  ? 1
					  : strcmp(per, "night") == 0 ? nights
												  : nights * guests;

		add_line(price, "extra", field_string(extra, "name"),
				 times * field_int64(extra, "amount"));
	}
}

/*
 * Completes a price.  With no nights there is no cleaning, and no extra.  A host's
 * coupon lowers the fees and taxes, and the platform's only pays part of the total.
 */
static void
add_fees_and_taxes(Price *price, const Terms *terms, const Tax *taxes, int ntaxes,
				   int64 nights, int32 guests)
{
	int64 accommodation = price->total, taxable;

	if (terms->coupon.code && !terms->coupon.by_platform)
		add_coupon(price, &terms->coupon, accommodation);
	if (nights > 0)
		add_line(price, "cleaning", "Cleaning", terms->cleaning_fee);
	if (nights > 0 && terms->extras)
		add_extras(price, terms->extras, nights, guests);

	taxable = price->total;
	price->host_fee = share_of(taxable, terms->host_fee);
	add_line(price, "service_fee", "Service fee", share_of(taxable, terms->guest_fee));

	for (const Tax *tax = taxes; tax < taxes + ntaxes; tax++)
		add_line(price, "tax", tax->name,
				 share_of(taxable, tax->ppm) +
					 nights * (tax->per_night + guests * tax->per_guest_night));

	if (terms->coupon.code && terms->coupon.by_platform)
		add_coupon(price, &terms->coupon,
				   strcmp(terms->coupon.code, SUBSIDY) == 0 ? price->total
															: accommodation);
}

static void
add_charges(Price *price, const Terms *terms, int64 nights, int32 guests)
{
	Tax taxes[MAX_TAXES];
	int ntaxes = unpack_taxes(terms->taxes, taxes);

	add_fees_and_taxes(price, terms, taxes, ntaxes, nights, guests);
}

/* The total of price_stay(), from taxes that are unpacked.  It allocates nothing. */
int64
price_total(const Terms *terms, const Tax *taxes, int ntaxes, int64 nightly,
			int32 nights, int32 guests)
{
	Price price;

	add_accommodation(&price, terms, NULL, nightly, nights, guests);
	add_fees_and_taxes(&price, terms, taxes, ntaxes, nights, guests);
	return price.total;
}

/* An amount, or a percent that reaches its limit, becomes a fraction of this stay. */
static void
fix_fraction(Coupon *coupon, int64 accommodation)
{
	if (coupon->denominator != 0 && money_scale(accommodation, coupon->numerator,
												coupon->denominator) <= coupon->most)
		return;
	coupon->denominator = Max(accommodation, 1);
	coupon->numerator = Min(coupon->most, coupon->denominator);
}

/* For a stay that the rules allow.  It fixes the fraction that a coupon takes off. */
void
price_stay(const Listing *listing, List *rates, Terms *terms, const Stay *stay,
		   Price *price)
{
	int32 nights = stay->nights.end - stay->nights.first;
	int64 nightly = 0;

	for (DateADT night = stay->nights.first; night < stay->nights.end; night++)
		nightly += rate_on(listing, rates, night)->price;

	add_accommodation(price, terms, nights_label(nights), nightly, nights,
					  stay->guests);
	if (terms->coupon.code)
		fix_fraction(&terms->coupon, price->total);
	add_charges(price, terms, nights, stay->guests);
}

/* Has the platform pay what is above "most" of a price that has no coupon. */
void
price_limit(Terms *terms, int64 most, Price *price)
{
	int64 excess = price->total - most;

	if (excess <= 0)
		return;
	terms->coupon = (Coupon){SUBSIDY, true, excess, price->total, excess};
	add_coupon(price, &terms->coupon, price->total);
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
	add_accommodation(price, terms, nights_label(nights), nightly, nights, guests);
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
