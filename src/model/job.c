/* The table of jobs. */
#include "model/job.h"

#include <stdio.h>
#include <stdlib.h>

#include "util/alloc.h"

char *job_key(const struct job *job)
{
    return alloc_printf("%s %s", job->id, job->plugin ? job->plugin->name : "");
}

/* Of launches with one id, the later ones get "#2" and so on behind it. */
static void give_id(struct job_table *table, struct job *job, const char *id)
{
    job->id = alloc_string(id);
    AUTO_FREE char *key = job_key(job);
    for (int number = 2; map_get(&table->by_key, key); number++) {
        free(job->id);
        free(key);
        job->id = alloc_printf("%s#%d", id, number);
        key = job_key(job);
    }
}

bool job_register(struct job_table *table, struct job *job)
{
    AUTO_FREE char *key = job_key(job);
    const bool is_new =
        !map_get(&table->by_key, key) && !map_get(&table->by_identity, job->identity);
    if (is_new) {
        map_set(&table->by_key, key, job);
        map_set(&table->by_identity, job->identity, job);
    }
    return is_new;
}

struct job *job_acquire(struct job_table *table, const struct ranktop_plugin *plugin,
                        const struct ranktop_rank *rank)
{
    char *identity =
        alloc_printf("%s\n%s\n%s", rank->job, plugin ? plugin->name : "", rank->instance);
    struct job *job = map_get(&table->by_identity, identity);
    if (job) {
        free(identity);
    } else {
        job = alloc_zeroed(1, sizeof *job);
        while (table->first_free < table->count && table->jobs[table->first_free])
            table->first_free++;
        if (table->first_free == table->count)
            (void)ARRAY_PUSH(table->jobs, table->count);
        *job = (struct job){ plugin, .identity = identity, .variable = rank->variable,
                             .is_guess = rank->job_is_guess, .index = table->first_free };
        give_id(table, job, rank->job);
        job->name = alloc_string(job->id);
        job->named_by = UINT32_MAX;
        table->jobs[job->index] = job;
        job_register(table, job);
    }
    job->references++;
    return job;
}

struct job *job_acquire_tasks(struct job_table *table, const char *id)
{
    struct ranktop_rank rank = { .instance = "tasks" };
    snprintf(rank.job, sizeof rank.job, "%s", id);
    struct job *job = job_acquire(table, NULL, &rank);
    job->is_tasks = true;
    return job;
}

void job_sweep(struct job_table *table)
{
    table->first_free = 0;
    for (size_t i = 0; i < table->count; i++) {
        struct job *job = table->jobs[i];
        if (job && job->has_ended) {
            free(job->identity);
            free(job->id);
            free(job->name);
            free(job);
            table->jobs[i] = NULL;
        } else if (job && !job->references) {
            AUTO_FREE char *key = job_key(job);
            map_remove(&table->by_key, key);
            map_remove(&table->by_identity, job->identity);
            job->has_ended = true;
        }
    }
}

void job_table_clear(struct job_table *table)
{
    job_sweep(table);
    job_sweep(table);
    free(table->jobs);
    *table = (struct job_table){ 0 };
}

const char *job_launcher_name(const struct job *job)
{
    if (!job->plugin)
        return "none";
    return job->plugin->launcher->family ? job->plugin->launcher->family : job->plugin->name;
}

const char *job_title(const struct job *job)
{
    return job->plugin ? job->plugin->launcher->title : "no launcher";
}

bool job_is_slurm_step(const struct job *job)
{
    return job->plugin && strcmp(job->plugin->name, "srun") == 0;
}

const char *job_noun(const struct job *job)
{
    return job->is_tasks ? "process" : "rank";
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
