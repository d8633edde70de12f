/* Whose code a rank's CPU time goes to, from samples. */
#include "model/shares.h"

#include <math.h>

#include "model/thresholds.h"
#include "protocol/message.h"

enum { MEMORY_MS = 15000, MIN_SAMPLES = 20, MAX_IMBALANCE_ERROR = 10 };
/* A rank that polls in the kernel gives few samples, but over some time they are enough. */
enum { MIN_SAMPLES_IF_LONG = 5, LONG_MS = 3000 };

static float count_of(int64_t column)
{
    return column > 0 ? (float)column : 0;
}

void sample_counts_add_row(struct sample_counts *sum, const int64_t *row)
{
    const float tick = 1000.0F / TICKS_PER_SECOND;
    sum->user_ms += count_of(row[SAMPLES_USER_TICKS]) * tick;
    sum->system_ms += count_of(row[SAMPLES_SYSTEM_TICKS]) * tick;
    for (int kind = 0; kind < CALLER_KINDS; kind++) {
        sum->samples[kind] += count_of(row[SAMPLES_ALL + kind]);
        sum->in_system[kind] += count_of(row[SAMPLES_IN_SYSTEM + kind]);
    }
}

void sample_counts_add(struct sample_counts *sum, float kept, const struct sample_counts *more)
{
    for (int kind = 0; kind < CALLER_KINDS; kind++) {
        sum->samples[kind] = sum->samples[kind] * kept + more->samples[kind];
        sum->in_system[kind] = sum->in_system[kind] * kept + more->in_system[kind];
    }
    sum->user_ms = sum->user_ms * kept + more->user_ms;
    sum->system_ms = sum->system_ms * kept + more->system_ms;
    sum->other_ms = sum->other_ms * kept + more->other_ms;
    sum->ms = sum->ms * kept + more->ms;
}

float sample_counts_kept(int64_t ms)
{
    return expf(-(float)ms / MEMORY_MS);
}

static float sum_of(const float *counts)
{
    return counts[CODE_OWN] + counts[CODE_MPI] + counts[CODE_OPENMP];
}

/* Time in the kernel gives no samples. It is split as those in system code are, since that is the
 * way there. */
static float share_from(const struct sample_counts *counts, float min_samples, int kind)
{
    const float samples = sum_of(counts->samples), in_system = sum_of(counts->in_system);
    const float sampled_ms = counts->user_ms + counts->system_ms;
    if (samples < min_samples || sampled_ms <= counts->other_ms)
        return NAN;
    const float of_user = counts->samples[kind] / samples;
    const float of_system = in_system >= 1 ? counts->in_system[kind] / in_system : of_user;
    return 100 * (counts->user_ms * of_user + counts->system_ms * of_system) / sampled_ms;
}

static float min_samples_of(const struct sample_counts *counts)
{
    return counts->user_ms + counts->system_ms >= LONG_MS ? MIN_SAMPLES_IF_LONG : MIN_SAMPLES;
}

float share_of(const struct sample_counts *counts, enum code_kind kind)
{
    return share_from(counts, min_samples_of(counts), (int)kind);
}

static struct shares shares_from(const struct sample_counts *counts, float min_samples)
{
    const float samples = sum_of(counts->samples);
    const float all_ms = counts->user_ms + counts->system_ms + counts->other_ms;
    struct shares shares = { .own_load = NAN, .error = NAN, .samples = samples };
    if (counts->ms > 0 && 100 * all_ms < IDLE_BELOW * counts->ms)
        shares.own_load = shares.error = 0;
    for (int kind = 0; kind < CALLER_KINDS; kind++)
        shares.percent[kind] = share_from(counts, min_samples, kind);
    if (!shares_are_known(&shares))
        return shares;
    const float load = all_ms / counts->ms, own = shares.percent[CODE_OWN] / 100;
    shares.own_load = 100 * load * own;
    shares.error = 100 * load * sqrtf((own * (1 - own) + 1 / samples) / samples);
    return shares;
}

struct shares shares_of(const struct sample_counts *counts)
{
    return shares_from(counts, min_samples_of(counts));
}

struct shares shares_of_few(const struct sample_counts *counts)
{
    return shares_from(counts, 1);
}

bool shares_are_known(const struct shares *shares)
{
    return !isnan(shares->percent[CODE_OWN]);
}

void job_shares_add(struct job_shares *job, const struct sample_counts *rank)
{
    const struct shares shares = shares_of(rank);
    sample_counts_add(&job->counts, 1, rank);
    if (isnan(shares.own_load)) {
        job->lacks_some = true;
        return;
    }
    job->own_load += shares.own_load;
    if (!job->rank_count++ || shares.own_load > job->highest) {
        job->highest = shares.own_load;
        job->error = shares.error;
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
