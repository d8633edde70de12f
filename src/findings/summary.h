/* A whole run, summed up interval by interval. Times are the cluster's. */
#ifndef RANKTOP_FINDINGS_SUMMARY_H
#define RANKTOP_FINDINGS_SUMMARY_H

#include "findings/analysis.h"
#include "placement/job_memory.h"

struct rank_summary {
    const char *node; /* NULL for a number that no rank had */
    struct sample_counts samples;
    double cpu; /* the sum over `intervals` */
    unsigned intervals;
    double peak; /* bytes */
};

struct job_summary {
    char *id, *line;
    struct label command, launcher;
    char *verdict, *libraries, *settings;
    const char *binding, *level, *not_sampled; /* the last two may be NULL */
    policy_set policies;
    bool is_tasks, has_worked;
    size_t max_ranks;
    struct rank_summary *ranks; /* by number */
    size_t rank_count;
};

/* A finding over the run, in the words that it first had. */
struct episode {
    const struct check *check;
    enum severity severity;
    char *job, *ranks, *message, *fix; /* the first two may be NULL */
    struct index_list nodes;
    double value;
    struct remedy remedy;
    int64_t first, last;
};

/* Sums over a stretch of time. */
struct stretch {
    int64_t end;
    unsigned intervals;
    double used, allocated; /* cores */
    struct sample_counts samples;
    double gpu_busy, gpus; /* percent, and how many were measured, of those that ranks use */
    double memory;         /* the most on one node; 0 if unknown */
};

enum { MAX_STRETCHES = 256, SUSTAINED_INTERVALS = 3 };

/* Zeroed is empty. */
struct summary {
    struct job_summary **jobs;
    size_t job_count;
    struct episode **episodes;
    size_t episode_count;
    struct map job_by_id, episode_by_key;

    int64_t end;          /* of the last interval */
    struct stretch whole; /* of the intervals in which ranks ran */
    int64_t began;        /* the first of those */
    bool missed_start;    /* the ranks were old by then */
    bool missed_end;      /* the recording is cut, or still growing; the caller sets this */
    struct stretch timeline[MAX_STRETCHES];
    size_t stretch_count;
    unsigned halvings; /* a stretch has 2 to this many intervals */

    struct job_memory memory; /* on the node where its peak came closest to the limit; or zeroed */
    double last_growth;       /* of that memory, when it was last about as full */
    int64_t last_full;
    double wanted[SUSTAINED_INTERVALS]; /* cores that were lately busy, or waited for */
    double most_wanted;        /* the most that were wanted for that many intervals in a row */
    double clock, clock_count; /* a sum, in MHz */
    double read, written;      /* bytes */
    bool knows_io;
};

/* Call after the analysis of each interval. */
void summary_add(struct summary *summary, const struct analysis *analysis);
void summary_clear(struct summary *summary);
void stretch_add(struct stretch *sum, const struct stretch *more); /* `more` is the later one */

bool summary_saw_whole_run(const struct summary *summary, const struct cluster *cluster);
bool summary_ended_growing(const struct summary *summary); /* in memory, as fast as ever */
/* Those worth telling of: a script's idle commands beside a launch are not. */
bool summary_shows(const struct summary *summary, const struct job_summary *job);
/* `busiest` gets the number of the rank with most work. */
struct job_shares summary_job_shares(const struct job_summary *job, size_t *busiest);

#endif
