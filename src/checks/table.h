/* The table of checks. */
#ifndef RANKTOP_CHECKS_TABLE_H
#define RANKTOP_CHECKS_TABLE_H

#include "facts/check.h"

/* Equally grave findings on one node come in this order. Ends with NULL. */
extern const struct check *const checks[];
enum { MAX_CHECKS = 47 };

#endif
