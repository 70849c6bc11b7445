/*
 * terms.h
 *		Numbers for the strings that tiles refer to.
 *
 * Only the holder of the tile guard adds terms, in the transaction that writes
 * the tiles that use them.
 */
#ifndef STAY_TERMS_H
#define STAY_TERMS_H

typedef enum TermKind
{
	TERM_AMENITY = 'a',
	TERM_CURRENCY = 'c',
	TERM_ROOM_TYPE = 'r',
	TERM_TIME_ZONE = 'z'
} TermKind;

/* The id of a string that no tile has. */
#define NO_TERM 0

typedef struct TermCache TermCache;

extern int64 term_find(TermKind kind, const char *name);
extern char *term_name(int64 id);
extern TermCache *term_cache_create(void);
extern int64 term_find_or_add(TermCache *cache, TermKind kind, const char *name);

#endif
