/* The lines of `stat`: utilisation in each interval, and on average. */
#ifndef RANKTOP_REPORT_STAT_H
#define RANKTOP_REPORT_STAT_H

#include <stdio.h>

#include "model/cluster.h"

enum stat_unit { PER_NODE, PER_SOCKET, PER_CORE, PER_PU, PER_RANK };
extern const char *const stat_unit_names[];

enum stat_format { STAT_TABLE, STAT_CSV, STAT_JSON };

struct stat_output;

struct stat_output *stat_create(const struct cluster *cluster, enum stat_unit unit,
                                enum stat_format format, FILE *out);
/* Print and flush the nodes that have a new sample. Returns whether any had. */
bool stat_print(struct stat_output *output);
/* Print the averages, unless the format is for programs, and free it. */
void stat_finish(struct stat_output *output);

#endif
