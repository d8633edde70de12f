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
    bool is_of_slurm;
};

/* Zeroed means our own jobs. */
struct job_choice {
    const char *user, *partition; /* at most one */
};

/* Fails if no scheduler has answered. */
int job_list_ask(struct job_list *list, const struct registry *registry, struct job_choice choice,
                 int timeout_ms, struct error *err);
void job_list_clear(struct job_list *list);

#endif
