/* The list of running batch jobs as a table. */
#ifndef RANKTOP_UI_JOB_LINES_H
#define RANKTOP_UI_JOB_LINES_H

#include "registry/job_list.h"

/* The titles, and then a line for each job. The caller frees each, and the array. */
char **job_lines(const struct job_list *list);

#endif
