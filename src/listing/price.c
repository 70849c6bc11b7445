/*
 * price.c
 *		The price of a stay; see price.h.
 */
#include "postgres.h"

#include "core/json.h"
#include "listing/price.h"
#include "money/money.h"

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

static int64
fee_ppm(int64 own, const Settings *settings, Setting setting)
{
	return own != UNSET ? own : settings->values[setting];
}

/* For a stay that the rules allow. */
void
price_stay(const Listing *listing, List *rates, const Settings *settings,
		   const Stay *stay, Price *price)
{
	int64 nights = stay->nights.end - stay->nights.first;
	int64 extra_guests = Max(stay->guests - listing->guests_included, 0);
	int64 nightly = 0, taxable;
	Tax taxes[MAX_TAXES];
	int ntaxes = listing_taxes(listing, taxes);

	for (DateADT night = stay->nights.first; night < stay->nights.end; night++)
		nightly += rate_on(listing, rates, night)->price;

	price->total = 0;
	price->nlines = 0;
	add_line(price, "nights",
			 psprintf(nights == 1 ? "%d night" : "%d nights", (int) nights), nightly);
	if (nights >= MONTHLY_NIGHTS && listing->monthly_discount != UNSET)
		add_line(price, "discount", "Monthly discount",
				 -share_of(nightly, listing->monthly_discount));
	else if (nights >= WEEKLY_NIGHTS && listing->weekly_discount != UNSET)
		add_line(price, "discount", "Weekly discount",
				 -share_of(nightly, listing->weekly_discount));
	add_line(price, "extra_guests", "Extra guests",
			 extra_guests * nights * listing->extra_guest_fee);
	add_line(price, "cleaning", "Cleaning", listing->cleaning_fee);

	/* Fees and percent taxes are on accommodation plus cleaning: the total so far. */
	taxable = price->total;
	price->host_fee =
		share_of(taxable, fee_ppm(listing->host_fee, settings, SETTING_HOST_FEE));
	add_line(
		price, "service_fee", "Service fee",
		share_of(taxable, fee_ppm(listing->guest_fee, settings, SETTING_GUEST_FEE)));

	for (const Tax *tax = taxes; tax < taxes + ntaxes; tax++)
		add_line(price, "tax", tax->name,
				 share_of(taxable, tax->ppm) +
					 nights * (tax->per_night + stay->guests * tax->per_guest_night));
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
