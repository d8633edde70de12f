/* The table of jobs. */
#include "model/job.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

static char *key_of(const struct ranktop_plugin *plugin, const char *id)
{
    return alloc_printf("%s %s", id, plugin ? plugin->name : "");
}

char *job_key(const struct job *job)
{
    return key_of(job->plugin, job->id);
}

struct job *job_acquire(struct job_table *table, const struct ranktop_plugin *plugin,
                        const char *id)
{
    char *key = key_of(plugin, id);
    struct job *job = map_get(&table->by_key, key);
    if (!job) {
        job = alloc_zeroed(1, sizeof *job);
        *job = (struct job){ plugin, alloc_string(id), .index = table->count };
        *ARRAY_PUSH(table->jobs, table->count) = job;
        map_set(&table->by_key, key, job);
    }
    free(key);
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
            char *key = job_key(job);
            map_remove(&table->by_key, key);
            free(key);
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

void ranks_shared_pus(const struct rank *ranks, size_t count, hwloc_bitmap_t shared)
{
    LOCAL_BITMAP(used);
    LOCAL_BITMAP(again);
    hwloc_bitmap_zero(shared);
    for (size_t i = 0; i < count; i++) {
        hwloc_bitmap_and(again, used, ranks[i].cpus);
        hwloc_bitmap_or(shared, shared, again);
        hwloc_bitmap_or(used, used, ranks[i].cpus);
    }
}
