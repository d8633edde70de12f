/* Host names with ranges in brackets: "r[1-2]n[01-16,20]-ib". */
#ifndef RANKTOP_HOSTS_RANGE_H
#define RANKTOP_HOSTS_RANGE_H

#include "util/error.h"

typedef int range_visitor(const char *name, void *context, struct error *err);

/* Call `visit` with each name in order, until it fails. A pattern that is malformed or gives more
 * hosts than a list can hold is refused before the first call. */
int range_expand(const char *pattern, range_visitor *visit, void *context, struct error *err);

#endif
