/*
 * payments.h
 *		Sharing out a booking's money, and taking in the usual payment.
 */
#ifndef STAY_PAYMENTS_H
#define STAY_PAYMENTS_H

#include "booking/booking.h"
#include "ledger/ledger.h"

/* The figures of a stay_internal.bill that its shares depend on. */
typedef struct Bill
{
	int64 paid;
	int64 host_goodwill;
	int64 platform_goodwill;
	int64 penalty;
	int64 received;
} Bill;

/* The legs balance.  The first takes the money from guest_owed, where it lands. */
typedef struct Shares
{
	int64 host_share;
	int nlegs;
	Leg legs[5 + MAX_TAXES];
} Shares;

/* shares.c */
extern void share_out(HeapTupleHeader booking, HeapTupleHeader price, const Bill *bill,
					  Shares *shares);
extern Datum shares_datum(const Shares *shares, Oid array_type);

/* usual.c */
extern HeapTupleHeader receive_usual_payment(HeapTupleHeader booking,
											 text *provider_ref);

#endif
