/* The lines of `stat`: utilisation in each interval, and on average. */
#ifndef RANKTOP_REPORT_USAGE_H
#define RANKTOP_REPORT_USAGE_H

#include <stdio.h>

#include "model/cluster.h"

enum usage_unit { PER_NODE, PER_SOCKET, PER_CORE, PER_PU, PER_RANK };
extern const char *const usage_unit_names[];

enum usage_format { USAGE_TABLE, USAGE_CSV, USAGE_JSON };

struct usage;

struct usage *usage_create(const struct cluster *cluster, enum usage_unit unit,
                           enum usage_format format, FILE *out);
/* Print and flush the nodes that have a new sample. Returns whether any had. */
bool usage_print(struct usage *usage);
/* Print the averages, unless the format is for programs, and free it. */
void usage_finish(struct usage *usage);

#endif
