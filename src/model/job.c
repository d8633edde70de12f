/* The table of jobs. */
#include "model/job.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

struct job *job_acquire(struct job_table *table, const struct ranktop_plugin *plugin,
                        const char *id)
{
    struct job *job = NULL;
    for (size_t i = table->count; !job && i-- > 0;)
        if (table->jobs[i]->plugin == plugin && strcmp(table->jobs[i]->id, id) == 0)
            job = table->jobs[i];
    if (!job) {
        job = alloc_zeroed(1, sizeof *job);
        *job = (struct job){ plugin, alloc_string(id), .index = table->count };
        *ARRAY_PUSH(table->jobs, table->count) = job;
    }
    job->references++;
    return job;
}

void job_sweep(struct job_table *table)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        struct job *job = table->jobs[i];
        if (job->references) {
            job->index = kept;
            table->jobs[kept++] = job;
        } else {
            free(job->id);
            free(job);
        }
    }
    table->count = kept;
}

const char *job_launcher(const struct job *job)
{
    if (!job->plugin)
        return "none";
    return job->plugin->launcher->family ? job->plugin->launcher->family : job->plugin->name;
}

const char *job_title(const struct job *job)
{
    return job->plugin ? job->plugin->launcher->title : "no launcher";
}
