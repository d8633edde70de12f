/* A whole run, summed up interval by interval. Times are the cluster's. */
#ifndef RANKTOP_SUMMARY_SUMMARY_H
#define RANKTOP_SUMMARY_SUMMARY_H

#include "figures/figures.h"
#include "findings/analysis.h"
#include "summary/core_use.h"
#include "summary/coverage.h"
#include "summary/memory_peak.h"
#include "summary/phases.h"
#include "summary/run_account.h"

struct rank_summary {
    long number;
    const char *node;
    struct sample_counts samples;
    struct account account; /* seconds */
    double cpu;             /* the sum over `intervals` */
    unsigned intervals;
    double peak; /* bytes */
};

struct job_summary {
    char *id, *line;
    struct label command, launcher;
    char *verdict, *libraries, *settings;
    const char *binding, *level, *not_sampled; /* the last two may be NULL */
    policy_set policies;
    bool is_tasks, has_mpi, has_worked;
    size_t max_ranks;
    struct rank_summary *ranks; /* in the order of their numbers */
    size_t rank_count;
    struct run_losses losses;
    double most_working; /* CPUs, in any interval */
};

/* Sums over a stretch of time. */
struct stretch {
    int64_t end;
    unsigned intervals;
    double used, allocated; /* cores */
    double measured;        /* of the allocated, those on nodes that were in sight */
    struct sample_counts samples;
    double gpu_busy, gpus; /* percent, and how many were measured, of those that ranks use */
    double memory;         /* the most on one node; 0 if unknown */
};

enum { MAX_STRETCHES = 256 };

/* Zeroed is empty. */
struct summary {
    struct job_summary **jobs;
    size_t job_count;
    struct map job_by_key;
    const struct episode **episodes; /* the analysis's, but for those about others' jobs */
    size_t episode_count, episodes_seen;

    /* The next four are set by run_verdict_give(). */
    struct run_finding *findings; /* the worst first */
    size_t finding_count;
    struct episode rest; /* of a loss that no other tells of */
    struct job_verdict verdict;
    struct account account; /* core seconds */
    int64_t still_ms;       /* for which a job had stood still at the end */
    int64_t end;            /* of the last interval */
    struct stretch whole;   /* of the intervals in which ranks ran */
    int64_t began;          /* the first of those */
    bool missed_start;      /* the ranks were old by then */
    bool missed_end;        /* the recording is cut, or still growing; the caller sets this */
    struct stretch timeline[MAX_STRETCHES];
    size_t stretch_count;
    unsigned halvings; /* a stretch has 2 to this many intervals */

    struct phases phases;
    struct coverage coverage;
    struct core_use cores;
    struct memory_peak memory;
    double most_used;   /* memory, on any node */
    double last_growth; /* of that memory, when it was last about as full */
    int64_t last_full;
    struct {
        double sum, count;
    } figures[MAX_FIGURES]; /* by their rows, of those that are IN_SUMMARY */
};

/* Call after the analysis of each interval, which must keep the whole run and outlast the summary.
 */
void summary_add(struct summary *summary, const struct analysis *analysis);
/* Call once after the last event, before the summary is read. */
void summary_finish(struct summary *summary, const struct analysis *analysis);
void summary_clear(struct summary *summary);
void stretch_add(struct stretch *sum, const struct stretch *more); /* `more` is the later one */

bool summary_saw_whole_run(const struct summary *summary, const struct cluster *cluster);
bool summary_ended_growing(const struct summary *summary); /* in memory, as fast as ever */
/* Whether a job is worth telling of: a script's idle commands beside a launch are not. */
bool summary_shows(const struct summary *summary, const struct job_summary *job);
/* The command's own where that is known, and else the time for which ranks were seen. */
double summary_run_seconds(const struct summary *summary, const struct cluster *cluster);
/* The mean while ranks ran; NAN if some node was out of sight for a part of that. */
double summary_cores_used(const struct summary *summary);
/* NAN if a node was out of sight, and the job was never seen on it. */
double summary_cores_allocated(const struct summary *summary, const struct cluster *cluster);
/* Of a figure that is IN_SUMMARY, or NAN. A rate gives its total, in bytes. */
double summary_figure(const struct summary *summary, const struct figure *figure);
enum figure_unit summary_unit(const struct figure *figure);
const struct job_summary *
summary_main_job(const struct summary *summary); /* with most CPU time, or NULL */
/* `busiest` gets the number of the rank with most work. */
struct job_shares summary_job_shares(const struct job_summary *job, long *busiest);

#endif
