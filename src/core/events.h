/*
 * events.h
 *		The outbox.  An event commits, or not, with the change that it tells of.
 *
 * Names and payloads are promises to users; docs/events.md lists them.
 */
#ifndef STAY_EVENTS_H
#define STAY_EVENTS_H

#include "utils/jsonb.h"

extern void event_emit(const char *name, Jsonb *payload);

#endif
