/* The table of checks. */
#ifndef RANKTOP_CHECKS_TABLE_H
#define RANKTOP_CHECKS_TABLE_H

#include "facts/check.h"

/* A loss goes to the first check that explains it, and equally grave findings come in this order.
 * Ends with NULL. */
extern const struct check *const checks[];
enum { MAX_CHECKS = 63 };

#endif
