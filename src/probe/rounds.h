/* Spreads the looks at blocked threads over the time between two samples. */
#ifndef RANKTOP_PROBE_ROUNDS_H
#define RANKTOP_PROBE_ROUNDS_H

#include <stdint.h>

#include "waits.h"

/* Forget the threads. Call it before any is moved or freed. */
void rounds_clear(void);
void rounds_add(struct thread_waits *waits, int pid, int tid);
/* Take the round that is due by `now`, if one is. Returns when the next is, or INT64_MAX. */
int64_t rounds_step(const struct wanted *wanted, int64_t now);

#endif
