/* Whose code a rank's CPU time goes to, from samples. */
#include "model/shares.h"

#include <math.h>

#include "model/thresholds.h"

enum { MEMORY_MS = 15000, MAX_IMBALANCE_ERROR = 10 };

float sample_counts_kept(int64_t ms)
{
    return expf(-(float)ms / MEMORY_MS);
}

static float load_of(const struct sample_counts *counts)
{
    return (counts->user_ms + counts->system_ms + counts->other_ms) / counts->ms;
}

static float own_load_of(const struct sample_counts *counts, float own_percent)
{
    if (!isnan(own_percent))
        return load_of(counts) * own_percent;
    return counts->ms > 0 && 100 * load_of(counts) < IDLE_BELOW ? 0 : NAN;
}

/* Of own_load_of(): one standard deviation. */
static float own_load_error(const struct sample_counts *counts, float own_percent)
{
    const float samples = samples_sum(counts->samples), own = own_percent / 100;
    return isnan(own) ? 0
                      : 100 * load_of(counts) * sqrtf((own * (1 - own) + 1 / samples) / samples);
}

struct shares shares_of(const struct sample_counts *counts)
{
    struct shares shares = { .samples = samples_sum(counts->samples) };
    for (enum code_kind kind = 0; kind < (int)CALLER_KINDS; kind++)
        shares.percent[kind] = share_of(counts, kind);
    shares.own_load = own_load_of(counts, shares.percent[CODE_OWN]);
    return shares;
}

bool shares_are_known(const struct shares *shares)
{
    return !isnan(shares->percent[CODE_OWN]);
}

void job_shares_add(struct job_shares *job, const struct sample_counts *rank)
{
    const float own_percent = share_of(rank, CODE_OWN), own_load = own_load_of(rank, own_percent);
    sample_counts_add(&job->counts, 1, rank);
    if (isnan(own_load)) {
        job->lacks_some = true;
        return;
    }
    job->own_load += own_load;
    if (!job->rank_count++ || own_load > job->highest) {
        job->highest = own_load;
        job->error = own_load_error(rank, own_percent);
    }
}

/* Of N noisy figures, the highest is too high by up to the root of 2 ln N deviations. */
double job_shares_least_highest(const struct job_shares *job)
{
    return job->highest - sqrt(2 * log((double)job->rank_count) + 2) * job->error;
}

double job_shares_imbalance(const struct job_shares *job)
{
    if (job->lacks_some || job->rank_count < 2 || job->highest < IDLE_BELOW)
        return NAN;
    const double mean = job->own_load / (double)job->rank_count;
    const double lowest = job_shares_least_highest(job);
    const double percent = fmax(100 * (1 - mean / job->highest), 0);
    const double least = lowest > mean ? 100 * (1 - mean / lowest) : 0;
    return percent - least <= MAX_IMBALANCE_ERROR ? percent : NAN;
}

struct label job_shares_text(const struct job_shares *job)
{
    const struct shares shares = shares_of(&job->counts);
    const double imbalance = job_shares_imbalance(job);
    const float *percent = shares.percent;
    if (!shares_are_known(&shares))
        return text_label("%s", "");
    return text_label("%.0f%% own code, %.0f%% MPI%s%s", percent[CODE_OWN], percent[CODE_MPI],
                      percent[CODE_OPENMP] >= 1
                          ? text_label(", %.0f%% OpenMP runtime", percent[CODE_OPENMP]).text
                          : "",
                      isnan(imbalance) ? "" : text_label("; imbalance %.0f%%", imbalance).text);
}
