/* Values as JSON. What is unknown is null. The caller owns each result. */
#ifndef RANKTOP_PAGE_JSON_H
#define RANKTOP_PAGE_JSON_H

#include <jansson.h>

#include "page/page.h"

json_t *data_text(const char *string);
json_t *data_count(int64_t value); /* below 0 is unknown */
json_t *data_real(double value);   /* to a hundredth */
/* A percentage to a tenth, and anything else whole. */
json_t *data_figure(enum figure_unit unit, double value);
json_t *data_if_above_zero(double value); /* a whole number */
json_t *data_seconds(int64_t ms);
json_t *data_cpus(hwloc_const_bitmap_t cpus);
json_t *data_nodes(const struct cluster *cluster, const struct index_list *nodes);
json_t *data_shares(const struct shares *shares);
json_t *data_account(const struct account *account);
json_t *data_policies(policy_set policies);
json_t *data_remedy(const struct remedy *remedy); /* null if it is no change */
/* `now` is the time since the details were asked for. */
json_t *data_batch_job(const char *id, const struct batch_details *details, int64_t now);
json_t *data_arch(const struct node *node);
json_t *data_finding(const struct cluster *cluster, const struct finding *finding);
/* Add the figures that are IN_DOCUMENT, and return the object. A plan has none that is known. */
json_t *data_add_figures(json_t *object, enum figure_scope scope, struct figure_target target,
                         bool is_plan);

void data_print(FILE *out, json_t *document); /* and let it go */

#endif
