/* Asks the scheduler plugins for a job's hosts. */
#ifndef RANKTOP_REGISTRY_ALLOCATION_H
#define RANKTOP_REGISTRY_ALLOCATION_H

#include <stdint.h>

#include "hosts/hostlist.h"
#include "registry/registry.h"
#include "util/error.h"

struct allocation {
    const struct ranktop_plugin *plugin; /* the scheduler that answered: "slurm", "pbs", ... */
    char id[128];                        /* empty if it named hosts but no job */
    struct ranktop_job_details details;
    char cgroup[32];       /* or empty */
    int64_t memory;        /* bytes on each node, or 0 */
    bool is_heterogeneous; /* the job's hosts have parts */
    bool is_part;          /* the job has further hosts */
    bool has_ended;        /* the job was not found, and a scheduler said it is over */
};

/* Add the hosts of job `id` to `hosts`, or with a NULL id those of the job that we run in.
 * `only` names the one scheduler to ask, or is NULL. Returns 1 if found, 0 if id is NULL and we run
 * in no job, and -1 with the reason in err. */
int allocation_find(const struct registry *registry, const char *only, const char *id,
                    int timeout_ms, struct hostlist *hosts, struct allocation *allocation,
                    struct error *err);

/* Add the nodes of a partition to `hosts`. Returns the plugin that knew it, or NULL with the reason
 * in err. */
const struct ranktop_plugin *allocation_partition(const struct registry *registry, const char *name,
                                                  int timeout_ms, struct hostlist *hosts,
                                                  struct error *err);

/* Lines of "NODE FEATURE,FEATURE" from the first scheduler that has any, or NULL.
 * The caller frees the result. */
char *allocation_features(const struct registry *registry, int timeout_ms);

#endif
