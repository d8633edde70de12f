/* What `where` prints. */
#ifndef RANKTOP_REPORT_WHERE_H
#define RANKTOP_REPORT_WHERE_H

#include <jansson.h>
#include <stdio.h>

#include "findings/analysis.h"

void where_print(FILE *out, const struct analysis *analysis, bool is_replay, bool ascii);
json_t *where_json(const struct analysis *analysis); /* the caller owns it */

#endif
