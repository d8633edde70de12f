/* A run's summary as JSON. docs/output.md describes it. */
#ifndef RANKTOP_REPORT_SUMMARY_JSON_H
#define RANKTOP_REPORT_SUMMARY_JSON_H

#include <jansson.h>

#include "summary/summary.h"

json_t *summary_json(const struct summary *summary,
                     const struct cluster *cluster); /* the caller owns it */

#endif
