/*
 * keys.h
 *		Idempotency keys of the calls that a person makes.
 *
 * A key is written in the transaction that does the work, and only if the work
 * is done.  The caller holds a guard on the person from before it trusts a
 * failed key_find() until it commits.
 */
#ifndef STAY_KEYS_H
#define STAY_KEYS_H

typedef struct IdempotencyKey
{
	int64 person_id;
	text *key;
	const char *request; /* the call and its arguments, in a stored form */
} IdempotencyKey;

extern bool key_find(const IdempotencyKey *key, int64 *result_id);
extern void key_record(const IdempotencyKey *key, int64 result_id);

#endif
