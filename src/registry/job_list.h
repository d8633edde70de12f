/* Asks the scheduler plugins for a user's running jobs. */
#ifndef RANKTOP_REGISTRY_JOB_LIST_H
#define RANKTOP_REGISTRY_JOB_LIST_H

#include "hosts/session_info.h"
#include "registry/registry.h"

struct listed_job {
    char *id;
    struct batch_details details;
    struct hostlist hosts;
};

/* Zeroed is empty. */
struct job_list {
    struct listed_job *items;
    size_t count;
    char *scheduler; /* the name of the plugin that has listed them, or NULL */
};

/* Zeroed means our own jobs. */
struct job_choice {
    const char *user, *partition; /* at most one */
};

/* Fails if no scheduler has answered. */
int job_list_ask(struct job_list *list, const struct registry *registry, struct job_choice choice,
                 int timeout_ms, struct error *err);
bool job_list_is_of_slurm(const struct job_list *list);
void job_list_clear(struct job_list *list);

#endif
