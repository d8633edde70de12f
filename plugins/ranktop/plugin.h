/* The interface between ranktop and its plugins. A plugin includes nothing else of ranktop's.
 *
 * A plugin is one descriptor. A launcher says which rank a process is; a scheduler says which
 * hosts a job has. Every list below ends with NULL, and a list that is itself NULL is empty. */
#ifndef RANKTOP_PLUGIN_H
#define RANKTOP_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* Structs only ever grow at their ends, so a plugin that was built for ABI 2 still loads. */
#define RANKTOP_PLUGIN_ABI 3

/* A process on a node, cut down to what plugins asked for. */
struct ranktop_process {
    long pid;
    const char *name;                     /* the kernel's, at most 15 bytes */
    const char *const *variables;         /* "NAME=value" */
    const char *const *options;           /* "--option=value", however it was spelled */
    const struct ranktop_process *parent; /* NULL at the top */
};

struct ranktop_rank {
    long rank;
    long size;            /* -1 when the launcher does not say */
    const char *variable; /* the variable that gave the rank: a string that outlives the call */
    char job[128];        /* equal on all ranks of one launch, on every node, and on no others */
    /* ranktop zeroes the next two before a call. */
    char instance[128]; /* tells launches apart that may have one `job`; it is never shown */
    bool job_is_guess;  /* nothing names the launch, so others may be taken for part of it */
};

enum ranktop_goal {
    RANKTOP_SCATTER,    /* consecutive ranks go round the domains of `level` */
    RANKTOP_BUNCH,      /* a domain is full before the next is started */
    RANKTOP_SPREAD,     /* domains get equal shares, numbered domain by domain */
    RANKTOP_OWN_CORES,  /* each rank gets `threads` whole cores of its own */
    RANKTOP_ONE_SOCKET, /* each rank gets `threads` cores, all in one socket */
    RANKTOP_KEEP_TO,    /* each rank gets the next `threads` of `cores` */
    RANKTOP_UNBIND,     /* the launcher or its library binds nothing */
    RANKTOP_SHARE,      /* each rank may use all of `cores` */
};

/* A placement that a user wants. */
struct ranktop_placement_request {
    enum ranktop_goal goal;
    const char *level; /* "socket", "numa", "l3" or "l2" */
    int domains;       /* of that level, in the job's cpuset on a node */
    int ranks;         /* per node */
    int threads;       /* cores per rank, at least 1 */
    int smt;           /* PUs per core */
    const char *cpus; /* RANKTOP_KEEP_TO: one PU per core in rank order, as a list of P#: "4-7,0" */
    const char *cores; /* RANKTOP_KEEP_TO: the same cores, counted from 0 within the job's cpuset */
    int domain_cores;  /* cores in one domain; 0 if unknown or unequal */
    bool spans_nodes;  /* the flags must keep `ranks` ranks on each of several nodes */
    bool is_uneven;    /* but some node before the last has fewer */
    bool is_cyclic;    /* consecutive ranks are on different nodes */
    bool is_confined;  /* a scheduler or a cpuset has given the job its CPUs */
    /* Since ABI 3. Of the whole job; 0 unless all of it was seen. */
    int job_nodes, job_ranks;
    const struct ranktop_process *process; /* one of its ranks as it runs now; NULL for a plan */
    bool needs_siblings;    /* a rank has more busy threads than cores, so it needs all their PUs */
    bool prefers_variables; /* the advice is for several launches, which one variable can reach */
};

struct ranktop_launcher {
    const char *title;  /* "Open MPI 5" */
    const char *family; /* `launcher` in JSON; NULL means the plugin's name */
    /* Breaks a tie between launchers whose variables appear in the same process: higher wins. */
    int priority;
    const char *const *rank_variables; /* a process that has one of these may be a rank */
    const char *const *variables;      /* further ones that identify() reads */
    const char *const *options;        /* command-line options whose value identify() reads */
    const char *const *helpers;        /* shell patterns: names of the launcher's own processes */
    const char *const *libraries;      /* how the file names of its MPI libraries start */

    /* Whether the process carries a rank of this launcher. Must be a pure function. */
    bool (*identify)(const struct ranktop_process *process, struct ranktop_rank *rank);
    /* Write the flags or variables that ask for the placement, ready to paste. False if there are
     * none. May be NULL. */
    bool (*advise)(const struct ranktop_placement_request *request, char *text, size_t size);
    /* Variables that steer its binding. ranktop shows them, and unsets those that
     * advise() does not set. */
    const char *const *binding_variables;
    const char *forward_option; /* "-x", if remote ranks get a variable only with such an option */
    const char
        *local_rank_variable; /* the variable that counts the ranks of a node from 0, or NULL */
    bool binds_in_library;    /* the MPI library binds a rank after the start */
    /* Write the kernel list of CPUs that it bound the process to, or "0-" if it bound nothing.
     * False if that is not known. May be NULL. */
    bool (*bound_to)(const struct ranktop_process *process, char *text, size_t size);
    /* Since ABI 3. The options that the launcher refuses beside these flags of advise(), worded to
     * follow "in place of"; or NULL. The text outlives the call. May be NULL. */
    const char *(*replaces)(const char *flags);
};

/* What ranktop does for a scheduler plugin. Returned texts stay ranktop's. */
struct ranktop_host_api {
    /* An environment variable; NULL if unset or empty. */
    const char *(*variable)(const struct ranktop_host_api *api, const char *name);
    /* Run a program from PATH, without a shell. Returns its exit status, RANKTOP_NOT_INSTALLED,
     * or -1 with the reason in *errors. */
    int (*run)(const struct ranktop_host_api *api, const char *const *argv, const char **output,
               const char **errors);
    /* Since ABI 3. As run(), without the environment variables whose names start with `prefix`. */
    int (*run_without)(const struct ranktop_host_api *api, const char *prefix,
                       const char *const *argv, const char **output, const char **errors);
};

#define RANKTOP_NOT_INSTALLED (-2)

/* A job as its user knows it. What is not known stays zeroed. */
struct ranktop_job_details {
    char name[128], user[64];
    bool has_elapsed;
    long elapsed, limit; /* seconds */
    long gpus;           /* on the node that has fewest */
};

/* A scheduler's job. ranktop zeroes it before a call and frees the pointers after. */
struct ranktop_batch_job {
    char id[128];       /* as `job_variable` or job_of() gives it for its processes */
    char *hosts;        /* the hosts as hostfile text, in any dialect, or */
    char *hostfile;     /* the path of a hostfile */
    char message[256];  /* why not, for the user */
    char *cpus;         /* where slots count processes: hostfile text with the CPUs held, or */
    long cpus_per_slot; /* so many for each slot */
    char *parts;        /* of a heterogeneous job: lines of "NUMBER HOSTS" */
    bool is_part;       /* the job has further hosts than these */
    bool has_ended;     /* the look-up failed since the job is finished or unknown */
    bool no_answer;     /* the look-up failed since the scheduler could not be asked */
    struct ranktop_job_details details;
    /* Since ABI 3. Where `cpus` counts every thread of a core: lines of "CORES THREADS HOSTS", with
     * the cores of a whole node and the threads of a core, as the scheduler is configured. */
    char *node_sizes;
    long memory; /* MiB, on the node that has least; 0 if the scheduler does not give out memory */
    char cgroup[32]; /* letters and digits that its cgroup may be named by, in place of its id */
};

enum ranktop_job_state {
    RANKTOP_JOB_RUNNING,
    RANKTOP_JOB_PENDING,
    RANKTOP_JOB_HELD,
    RANKTOP_JOB_ENDING, /* and it is not yet told how */
    RANKTOP_JOB_COMPLETED,
    RANKTOP_JOB_FAILED,
    RANKTOP_JOB_TIME_LIMIT,
    RANKTOP_JOB_CANCELLED,
    RANKTOP_JOB_PREEMPTED,
    RANKTOP_JOB_NODE_FAILURE,
    RANKTOP_JOB_OUT_OF_MEMORY,
};

/* Since ABI 3. What a scheduler knows of a job in any state. What is not known stays zeroed. */
struct ranktop_job_record {
    char id[128];
    enum ranktop_job_state state;
    char word[32];    /* the scheduler's own for the state */
    char reason[256]; /* likewise */
    int members;      /* of an array, of which this is the worst */
    bool has_exit;
    int exit_code, signal;
    long long peak_memory, memory_limit; /* KiB */
    struct ranktop_job_details details;
};

struct ranktop_job_list {
    /* A zeroed job for the plugin to fill in: `id`, `hosts` and `details`. It lasts until the next
     * call. */
    struct ranktop_batch_job *(*add)(struct ranktop_job_list *list);
    struct ranktop_batch_job failure; /* for its `message` */
};

enum ranktop_answer {
    RANKTOP_NOT_MINE, /* the scheduler is not in use here */
    RANKTOP_FOUND,
    RANKTOP_FAILED, /* pending, finished, unknown or unreadable: see `message` */
};

struct ranktop_scheduler {
    const char *title;        /* "Slurm" */
    const char *job_variable; /* holds the job's id in its processes */
    /* The job that ranktop itself runs in. */
    enum ranktop_answer (*current)(const struct ranktop_host_api *api,
                                   struct ranktop_batch_job *job);
    /* The job that the user named. May be NULL. */
    enum ranktop_answer (*lookup)(const struct ranktop_host_api *api, const char *id,
                                  struct ranktop_batch_job *job);
    /* Lines of "NODE FEATURE,FEATURE" that a job can be constrained by, or NULL. May be NULL. */
    const char *(*features)(const struct ranktop_host_api *api);
    /* Correct the id of a process's job, which comes filled in with the value of
     * `job_variable`: add the task of an array, say. May be NULL. */
    void (*job_of)(const struct ranktop_process *process, char *id, size_t size);
    const char *const *variables; /* further ones that job_of() reads */
    /* A user's running jobs. May be NULL. */
    enum ranktop_answer (*list)(const struct ranktop_host_api *api, const char *user,
                                struct ranktop_job_list *list);
    /* The nodes of a partition that are up, as `hosts`. May be NULL. */
    enum ranktop_answer (*partition)(const struct ranktop_host_api *api, const char *name,
                                     struct ranktop_batch_job *nodes);
    /* Since ABI 3. As list(), for all users' jobs in a partition. May be NULL. */
    enum ranktop_answer (*list_partition)(const struct ranktop_host_api *api, const char *name,
                                          struct ranktop_job_list *list);
    /* Since ABI 3. The record of a job with this id, or else of the user's last with this name. May
     * be NULL. */
    enum ranktop_answer (*describe)(const struct ranktop_host_api *api, const char *job,
                                    const char *user, struct ranktop_job_record *record);
};

/* A loadable plugin exports one of these as `ranktop_plugin`. */
struct ranktop_plugin {
    int abi; /* RANKTOP_PLUGIN_ABI */
    const char *name;
    const struct ranktop_launcher *launcher;   /* or NULL */
    const struct ranktop_scheduler *scheduler; /* or NULL */
};

/* The value of `name` in a list of "name=value", or NULL. */
static inline const char *ranktop_value(const char *const *list, const char *name)
{
    for (; list && *list; list++) {
        size_t same = 0;
        while (name[same] && name[same] == (*list)[same])
            same++;
        if (!name[same] && (*list)[same] == '=')
            return *list + same + 1;
    }
    return NULL;
}

/* A variable as a number from 0 to 2^31 - 1, or -1. */
static inline long ranktop_number(const struct ranktop_process *process, const char *name)
{
    const char *text = ranktop_value(process->variables, name);
    if (!text || *text < '0' || *text > '9')
        return -1;
    char *end;
    const long long number = strtoll(text, &end, 10);
    return *end || number > 2147483647 ? -1 : (long)number;
}

/* Read the next range of a kernel list such as "0-3,8", and move *list on. False at its end. */
static inline bool ranktop_next_range(const char **list, long *first, long *last)
{
    if (!*list || **list < '0' || **list > '9')
        return false;
    char *end;
    *first = *last = strtol(*list, &end, 10);
    if (*end == '-')
        *last = strtol(end + 1, &end, 10);
    *list = *end == ',' ? end + 1 : end;
    return true;
}

#endif
