/* Jobs and their ranks. */
#ifndef RANKTOP_MODEL_JOB_H
#define RANKTOP_MODEL_JOB_H

#include "machine/devices.h"
#include "model/process.h"
#include "util/map.h"
#include "util/saved.h"

/* One launch: one mpirun or srun, of which a batch job may have many. It has ended once
 * job_sweep() finds it without ranks, and is freed by the sweep after, so that the conclusions of
 * the interval before can still be shown. */
struct job {
    const struct ranktop_plugin *plugin; /* NULL for a program named by --process, and for tasks */
    /* The ranks are the processes of a batch job or command without a launcher. */
    bool is_tasks SAVED;
    char *id SAVED_BY(archive_known_text); /* for programs: no other job of the plugin has it */
    /* For people: "4711 (relax)", or without a batch job "solver". The lowest rank seen gives it.
     */
    char *name SAVED_BY(archive_known_text);
    long named_by SAVED_IN(-1, UINT32_MAX);
    char *identity SAVED_BY(archive_lines); /* as the plugin gave it, with its instance */
    const char *variable; /* the one that gave its first rank its number, or NULL */
    bool is_guess SAVED;  /* the job may be several launches */
    bool was_whole SAVED; /* all its ranks were there at the end of some interval */
    /* The first rank that was seen to be killed, and by which signal; or 0 for that. */
    long killed_rank SAVED_IN(0, UINT32_MAX);
    int killed_by SAVED_IN(0, 127);
    size_t references; /* by ranks, under all names of their nodes */
    size_t index;      /* in the table */
    bool has_ended SAVED;
};

/* Zeroed is empty. */
struct job_table {
    struct job **jobs; /* NULL where one was freed */
    size_t count;
    size_t first_free; /* no place before it is */
    struct map by_identity, by_key;
};

/* A rank is packed closely, as a process is. */
struct rank {
    struct process *process;
    struct job *job;
    long number SAVED_IN(0, UINT32_MAX);
    hwloc_const_bitmap_t cpus SAVED; /* the online PUs in the masks of its main and busy threads */
    device_set uses, may_use SAVED_IN(INT64_MIN, INT64_MAX); /* of its node */
    int size SAVED_IN(-1, INT_MAX);                          /* or -1 */
    float run, wait SAVED_IN(0, MOST_PERCENT);               /* with its children's */
    float read, written SAVED_IN(0, MOST_REAL);              /* likewise, in bytes a second */
    int busy_threads : 28 SAVED_IN(0, MOST_ITEMS);           /* likewise */
    bool stopped : 1 SAVED;
    bool has_mpi : 1 SAVED;              /* as a library */
    bool can_classify_samples : 1 SAVED; /* nothing suggests an MPI that is linked statically */
    bool is_chosen_by_load : 1 SAVED;    /* which of its processes stands for it */
};

/* Of its job's cgroup, or NULL. */
static inline hwloc_const_bitmap_t rank_cpuset(const struct rank *rank)
{
    return rank->process->program->cpuset;
}

/* The job, made if need be, with one more reference. */
struct job *job_acquire(struct job_table *table, const struct ranktop_plugin *plugin,
                        const struct ranktop_rank *rank);
struct job *job_acquire_tasks(struct job_table *table, const char *id);
/* Make a job of the table known by its names. False if another has one of them. */
bool job_register(struct job_table *table, struct job *job);
void job_sweep(struct job_table *table);
void job_table_clear(struct job_table *table); /* no job may have a reference */
/* "ID PLUGIN", which no other job has. The caller frees it. */
char *job_key(const struct job *job);
static inline const struct ranktop_launcher *job_launcher(const struct job *job) /* or NULL */
{
    return job->plugin ? job->plugin->launcher : NULL;
}

const char *job_launcher_name(const struct job *job); /* "openmpi" */
const char *job_title(const struct job *job);         /* "Open MPI 4" */

bool job_is_slurm_step(const struct job *job); /* srun has started its ranks */
const char *job_noun(const struct job *job);   /* "rank", or "process" */

/* Set `shared` to the PUs that are in the masks of more than one of the ranks. */
void ranks_shared_pus(const struct rank *ranks, size_t count, hwloc_bitmap_t shared);

#endif
