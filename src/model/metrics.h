/* The last values of a node's metrics: the numbers in files that protocol/request.c lists. */
#ifndef RANKTOP_MODEL_METRICS_H
#define RANKTOP_MODEL_METRICS_H

#include "protocol/message.h"
#include "util/saved.h"

enum { MAX_READINGS = 32768 };

/* A gauge's value, or how far a counter moved in the last interval. */
struct reading {
    char *name SAVED_BY(archive_known_text);
    /* "" for the node, "cpu12", a device's name, or "CONTROLLER:PATH". */
    char *instance SAVED_BY(archive_known_text);
    double value SAVED_IN(0, MOST_REAL);
};

/* Zeroed is empty. A value that is unknown has no reading. */
struct readings {
    struct reading *items SAVED_LIST(count, MAX_READINGS);
    size_t count;
};

/* Take in the `metrics` of a sample. Fails past the limit on their number. */
int readings_apply(struct readings *readings, const struct strings *changes, struct error *err);
void readings_clear(struct readings *readings);

/* Both return NULL if there is none. The result lasts until the next sample. */
const struct reading *readings_find(const struct readings *readings, const char *name,
                                    const char *instance);
/* The highest among a process's cgroups and those above them. */
const struct reading *readings_highest(const struct readings *readings, const char *name,
                                       const char *const *cgroups);

/* Whether a cgroup is one of those in the list, or above one. */
bool cgroup_holds_any(const char *cgroup, const char *const *cgroups);

#endif
