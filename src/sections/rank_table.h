/* The table of ranks, for `report` and the ranks view. */
#ifndef RANKTOP_SECTIONS_RANK_TABLE_H
#define RANKTOP_SECTIONS_RANK_TABLE_H

#include "model/demands.h"
#include "page/page.h"
#include "placement/placement.h"

/* For the `field` of a column that has no figure. */
enum rank_field {
    FIELD_RANK,
    FIELD_NODE,
    FIELD_PID,
    FIELD_COMMAND,
    FIELD_MASK,
    FIELD_STATE,
    FIELD_JOB_NAME,
    FIELD_JOB
};

struct column rank_table_column(const struct figure *figure);
struct value rank_table_value(const struct column *column, struct figure_target target);
/* `demands` are by node. */
void rank_table_show(struct page *page, const struct cluster *cluster,
                     const struct demands *demands, const struct placement *placement,
                     const bool *is_shown_node);

#endif
