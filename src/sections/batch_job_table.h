/* The table of running batch jobs, for `jobs` and for picking one. */
#ifndef RANKTOP_SECTIONS_BATCH_JOB_TABLE_H
#define RANKTOP_SECTIONS_BATCH_JOB_TABLE_H

#include <jansson.h>

#include "draw/columns.h"
#include "registry/job_list.h"

enum { BATCH_JOB_COLUMNS = 6 };

/* The values point into the row and into the job. The caller frees `nodes`. */
struct batch_job_row {
    struct value values[BATCH_JOB_COLUMNS];
    struct label time, limit;
    char *nodes;
};

void batch_job_columns(struct column columns[BATCH_JOB_COLUMNS], const struct job_list *list);
json_t *batch_job_data(const struct listed_job *job);
void batch_job_row_fill(struct batch_job_row *row, const struct listed_job *job);

#endif
