/* Reads the numbers in files that the front end names: the `metric` and `counter` requests. */
#ifndef RANKTOP_PROBE_METRICS_H
#define RANKTOP_PROBE_METRICS_H

#include "util.h"

enum { COUNTER_SLOTS = 4 };

void metrics_add(const char *request); /* "NAME KIND SCOPE PATTERN [KEY]" */
void metrics_add_job_cgroup(const char *pattern);
void metrics_add_counter(const char *request); /* "SLOT PATTERN" */

/* Whether a metric is read from this cgroup hierarchy. The controller of version 2 is "". */
bool metrics_use_hierarchy(const char *controller);
/* Read these cgroups from now on, and those above them. Each is "CONTROLLER:PATH". */
void metrics_set_cgroups(const struct string_list *cgroups);

void metrics_read(void);
int64_t metrics_counter(int slot); /* how far it has moved, or -1 */
/* Add the values that have changed, or all, to a sample message. */
void metrics_send(bool all);

#endif
