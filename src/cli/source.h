/* Where the hosts come from. */
#ifndef RANKTOP_CLI_SOURCE_H
#define RANKTOP_CLI_SOURCE_H

#include "cli/options.h"
#include "recording/recording.h"
#include "registry/job_list.h"
#include "registry/job_record.h"

struct source {
    struct registry *registry;
    struct session_info info;
    struct replay *replay; /* or NULL */
    char *job_id; /* as the scheduler was asked for it; NULL unless it was named or picked */
    struct job_record
        *record; /* of a job that `check` was to watch, but that does not run; or NULL */
    struct job_list own_jobs; /* if nothing else said what to watch */
    bool is_declined; /* there is no one job to watch, and source_open() gave STATUS_CONTINUE */
    bool is_local;    /* the one host is this machine, reached without SSH */
};

/* Returns a status, having said what is wrong. source_clear() must follow either way. */
int source_open(struct source *source, const struct options *options);
void source_clear(struct source *source);
struct label source_own_name(void);

#endif
