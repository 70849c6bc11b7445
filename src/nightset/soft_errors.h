/*
 * soft_errors.h
 *		The soft errors of PostgreSQL 16, which on 15 are ordinary ones.
 */
#ifndef STAY_SOFT_ERRORS_H
#define STAY_SOFT_ERRORS_H

#if PG_VERSION_NUM >= 160000
#include "nodes/miscnodes.h"
#else
#define ereturn(escontext, value, ...) ereport(ERROR, __VA_ARGS__)
#define SOFT_ERROR_OCCURRED(escontext) false
#endif

#endif
