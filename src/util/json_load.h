/* Parses JSON that is not trusted. A short text can stand for a tree that fills the memory. */
#ifndef RANKTOP_UTIL_JSON_LOAD_H
#define RANKTOP_UTIL_JSON_LOAD_H

#include <jansson.h>

#include "util/error.h"

enum { MAX_JSON_VALUES = 1 << 21 };

/* NULL, with the reason in err, also if it has more arrays and objects than `max_containers`, or
 * more than MAX_JSON_VALUES values. */
json_t *json_load_limited(const char *text, size_t max_containers, struct error *err);

#endif
