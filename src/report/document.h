/* The JSON document of `report`, `check`, `arch` and `plan`. docs/output.md describes it. */
#ifndef RANKTOP_REPORT_DOCUMENT_H
#define RANKTOP_REPORT_DOCUMENT_H

#include <jansson.h>
#include <stdio.h>

#include "figures/figures.h"
#include "findings/analysis.h"

enum { DOCUMENT_FORMAT = 1 };

/* The caller owns the result. The ranks of a plan have no pid, command or threads. */
json_t *document_create(const struct analysis *analysis, bool is_plan);
void document_add_arch(json_t *document, const struct analysis *analysis);
/* Print it, and let it go. */
void document_print(FILE *out, json_t *document);

/* A percentage to a tenth, anything else whole, and null if it is unknown. */
json_t *document_figure(enum figure_unit unit, double value);

json_t *document_text(const char *string); /* null for NULL */

json_t *document_remedy(const struct remedy *remedy); /* null if it is no change */

json_t *document_shares(const struct shares *shares); /* null if they are not known */
/* Null for a NULL id. `now` is the time since the details were asked for. */
json_t *document_batch_job(const char *id, const struct batch_details *details, int64_t now);

json_t *document_value(double value); /* to a hundredth, or null */
json_t *document_nodes(const struct cluster *cluster, const struct index_list *nodes);
json_t *document_policies(policy_set policies);

#endif
