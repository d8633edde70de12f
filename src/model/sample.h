/* What a node's samples have measured. A figure that is unknown is NAN or -1. */
#ifndef RANKTOP_MODEL_SAMPLE_H
#define RANKTOP_MODEL_SAMPLE_H

#include "machine/topo.h"
#include "model/job.h"
#include "model/memory_limits.h"
#include "model/metrics.h"
#include "util/saved.h"

/* Indexed by PU_USER to PU_IDLE, and scaled down if they are too many. All 0 is unknown. */
struct load {
    uint16_t ticks[PU_COLUMNS] SAVED_IN(0, UINT16_MAX);
};

enum { MAX_CLAIMS = 4096 };

/* What a driver says of one process on one GPU. */
struct gpu_claim {
    int pid SAVED_IN(INT_MIN, INT_MAX);
    size_t device SAVED_IN(0, MAX_DEVICES - 1);
    /* Above 0 if it uses it: its memory there, or its work. */
    double weight SAVED_IN(-1, MOST_REAL);
    double work SAVED_IN(0, MOST_REAL); /* a total, where that is what the driver counts */
};

/* Zeroed is empty. */
struct gpu_claims {
    struct gpu_claim *items SAVED_LIST(count, MAX_CLAIMS);
    size_t count;
};

struct device_use {
    struct gpu_claims nvidia, others SAVED;
    bool knows_nvidia SAVED; /* nvidia-smi has listed its processes */
};

enum { MAX_KILLS = 64 };

struct oom_kill {
    struct job *job SAVED_BY(archive_job); /* the kill holds a reference; NULL for none */
    long rank SAVED_IN(-1, UINT32_MAX);    /* or -1 if the process is not known */
    int pid SAVED_IN(0, INT_MAX);
    struct label command SAVED_BY(archive_label);
    double peak, limit SAVED_IN(-1, MOST_REAL); /* bytes */
    bool is_of_node SAVED;                      /* the limit */
    int64_t time SAVED_IN(-MOST_TIME, MOST_TIME);
};

/* Zeroed is empty. */
struct oom_kills {
    struct oom_kill *items SAVED_LIST(count, MAX_KILLS);
    size_t count;
    struct oom_kill ended SAVED;   /* the largest process of a rank that has just ended */
    bool may_have_hit_limit SAVED; /* the `ended` process */
    char *ended_cgroup SAVED;      /* with its tightest limit, or NULL */
    /* A kill was counted, whose process may still be ending; or 0. */
    int64_t unclaimed_until SAVED_IN(0, MOST_TIME);
    char *counting_cgroup SAVED; /* the one that counted the kill, or NULL for the node alone */
};

struct node_sample {
    unsigned version SAVED_IN(0, UINT_MAX);             /* counts the samples that had figures */
    int64_t time SAVED_IN(0, MOST_TIME);                /* when the last one arrived */
    int64_t interval_ms SAVED_IN(0, MOST_TIME);         /* the time that the last sample covers */
    struct load *loads SAVED_LIST(load_count, MAX_PUS); /* by P# */
    int load_count;
    float *cores_busy; /* percent of each core's busiest PU, once the node has a topology */
    float busy;        /* the mean over cores */
    int64_t uptime SAVED_IN(-1, MOST_TIME);              /* ticks */
    int64_t memory, available SAVED_IN(-1, MOST_NUMBER); /* bytes */
    float load_average[3] SAVED_IN(0, MOST_REAL);
    float traffic[TRAFFIC_KINDS] SAVED_IN(0, MOST_REAL);  /* bytes per second */
    float probe_cost SAVED_IN(0, MOST_REAL);              /* percent of one PU */
    double clock_sum, clock_count SAVED_IN(0, MOST_REAL); /* of recent readings, in MHz */
    char *unsampled SAVED; /* the probe's word for why sampling has failed, or NULL */
    struct readings readings SAVED;
    struct device_use device_use SAVED;
    struct memory_limits limits SAVED;
    struct oom_kills oom SAVED;
};

/* Take in what a message says of the node as a whole. */
void sample_apply(struct node_sample *sample, const struct message_sample *message);
/* Work out `cores_busy` and `busy`. The topology may be NULL. */
void sample_sum_cores(struct node_sample *sample, const struct topo *topo);
void sample_clear(struct node_sample *sample);
void device_use_clear(struct device_use *use);
void oom_kill_clear(struct oom_kill *kill);

double sample_clock(const struct node_sample *sample); /* MHz of the busy PUs, or NAN */
/* Both are in percent. `column` is PU_USER or the like. */
float sample_pu_time(const struct node_sample *sample, int pu, int column);
float sample_pu_busy(const struct node_sample *sample, int pu);

#endif
