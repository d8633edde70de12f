/* Two runs side by side. */
#ifndef RANKTOP_REPORT_DIFF_H
#define RANKTOP_REPORT_DIFF_H

#include <jansson.h>
#include <stdio.h>

#include "summary/summary.h"

struct diff_run {
    const char *name;
    const struct summary *summary;
    const struct cluster *cluster;
};

void diff_print(FILE *out, const struct diff_run runs[2]);
json_t *diff_json(const struct diff_run runs[2]); /* the caller owns it */

#endif
