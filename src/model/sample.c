/* What a node's samples have measured. */
#include "model/sample.h"

#include <math.h>
#include <stdlib.h>

#include "util/alloc.h"
#include "util/numbers.h"

static struct load scaled_load_of(const int64_t *row)
{
    struct load load = { 0 };
    int64_t total = 0;
    for (int column = 0; column < PU_COLUMNS; column++) {
        if (row[column] < 0)
            return load;
        total += row[column];
    }
    int shift = 0;
    while (total >> shift > UINT16_MAX)
        shift++;
    for (int column = 0; column < PU_COLUMNS; column++)
        load.ticks[column] = (uint16_t)(row[column] >> shift);
    return load;
}

static inline void set_load(struct load *load, const int64_t *row)
{
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (int column = 0; column < PU_COLUMNS; column++) {
        bits |= (uint64_t)row[column];
        load->ticks[column] = (uint16_t)row[column];
    }
    if (bits > UINT16_MAX / PU_COLUMNS)
        *load = scaled_load_of(row);
}

static void apply_loads(struct node_sample *sample, const struct message_sample *message)
{
    hwloc_bitmap_t online = cpus_parse(message->online);
    const int count = hwloc_bitmap_last(online) + 1;
    const int64_t *row = message->pus.values;
    if (count != sample->load_count)
        sample->loads = alloc_resize(sample->loads, (size_t)count, sizeof *sample->loads);
    sample->load_count = count;
    if (message->ms && (size_t)count == message->pus.count) {
        for (struct load *load = sample->loads, *end = load + count; load < end;
             load++, row += PU_COLUMNS)
            set_load(load, row);
    } else {
        for (int pu = 0; pu < count; pu++)
            sample->loads[pu] = (struct load){ 0 };
        for (int pu = -1; message->ms && (pu = hwloc_bitmap_next(online, pu)) >= 0;
             row += PU_COLUMNS)
            set_load(&sample->loads[pu], row);
    }
    hwloc_bitmap_free(online);
}

static const struct {
    const char *metric;
    enum traffic kind;
} other_fabrics[] = { { "slingshot_in", FABRIC_IN },
                      { "slingshot_out", FABRIC_OUT },
                      { "efa_in", FABRIC_IN },
                      { "efa_out", FABRIC_OUT } };

static void apply_figures(struct node_sample *sample, const struct message_sample *message)
{
    const int64_t *row = message->node.values;
    const float seconds = message->ms ? (float)message->ms / 1000 : NAN;
    sample->uptime = row[NODE_UPTIME];
    sample->memory = row[NODE_MEMORY] < 0 ? -1 : row[NODE_MEMORY] * 1024;
    sample->available = row[NODE_AVAILABLE] < 0 ? -1 : row[NODE_AVAILABLE] * 1024;
    for (int i = 0; i < 3; i++)
        sample->load_average[i] = row[NODE_LOAD + i] < 0 ? NAN : (float)row[NODE_LOAD + i] / 100;
    for (enum traffic kind = 0; kind < TRAFFIC_KINDS; kind++) {
        const int64_t moved = row[NODE_TRAFFIC + kind];
        const float unit = kind <= FABRIC_OUT ? 4 : 1; /* InfiniBand counts words */
        sample->traffic[kind] = moved < 0 ? NAN : (float)moved * unit / seconds;
    }
    for (size_t i = 0; i < COUNT_OF(other_fabrics); i++) {
        const struct reading *bytes = readings_find(&sample->readings, other_fabrics[i].metric, "");
        float *sum = &sample->traffic[other_fabrics[i].kind];
        *sum = bytes ? add_known(*sum, (float)bytes->value / seconds) : *sum;
    }
    sample->probe_cost = message->cost < 0 ? NAN : (float)message->cost / 10000 / seconds;
    sample->interval_ms = message->ms;
    if (message->ms)
        sample->version++;
}

static void apply_clock(struct node_sample *sample, const struct message_sample *message)
{
    enum { MEMORY_MS = 10000 };
    const double kept =
        message->clock.count || !message->ms ? exp(-(double)message->ms / MEMORY_MS) : 0;
    sample->clock_sum *= kept;
    sample->clock_count *= kept;
    for (size_t i = 0; i < message->clock.count; i++) {
        if (message->clock.values[i] > 0) {
            sample->clock_sum += (double)message->clock.values[i] / 1000;
            sample->clock_count++;
        }
    }
}

void sample_apply(struct node_sample *sample, const struct message_sample *message)
{
    apply_loads(sample, message);
    apply_figures(sample, message);
    apply_clock(sample, message);
    if (sample->unsampled || message->unsampled)
        alloc_replace(&sample->unsampled, message->unsampled);
}

double sample_clock(const struct node_sample *sample)
{
    return sample->clock_count > 0 ? sample->clock_sum / sample->clock_count : NAN;
}

/* NAN if no tick is known. */
static float percent_per_tick(const struct load *load)
{
    int total = 0;
#pragma GCC unroll 8
    for (int column = 0; column < PU_COLUMNS; column++)
        total += load->ticks[column];
    return total ? 100 / (float)total : NAN;
}

float sample_pu_time(const struct node_sample *sample, int pu, int column)
{
    if (pu < 0 || pu >= sample->load_count)
        return NAN;
    return (float)sample->loads[pu].ticks[column] * percent_per_tick(&sample->loads[pu]);
}

inline float sample_pu_busy(const struct node_sample *sample, int pu)
{
    if (pu < 0 || pu >= sample->load_count)
        return NAN;
    const struct load *load = &sample->loads[pu];
    if (!load->ticks[PU_USER] && !load->ticks[PU_SYSTEM] && load->ticks[PU_IDLE])
        return 0;
    const float scale = percent_per_tick(load);
    return (float)load->ticks[PU_USER] * scale + (float)load->ticks[PU_SYSTEM] * scale;
}

void sample_sum_cores(struct node_sample *sample, const struct topo *topo)
{
    const int count = topo ? topo->core_count : 0;
    float sum = 0, known = 0;
    sample->cores_busy = alloc_resize(sample->cores_busy, (size_t)count, sizeof(float));
    for (int core = 0; core < count; core++) {
        float most = NAN;
        for (int i = topo->core_start[core]; i < topo->core_start[core + 1]; i++) {
            const float busy = sample_pu_busy(sample, topo->pu_order[i]);
            most = isnan(most) || busy > most ? busy : most;
        }
        sample->cores_busy[core] = most;
        if (!isnan(most)) {
            sum += most;
            known++;
        }
    }
    sample->busy = known > 0 ? sum / known : NAN;
}

void device_use_clear(struct device_use *use)
{
    free(use->nvidia.items);
    free(use->others.items);
    *use = (struct device_use){ 0 };
}

void oom_kill_clear(struct oom_kill *kill)
{
    if (kill->job)
        kill->job->references--;
    *kill = (struct oom_kill){ 0 };
}

static void oom_kills_clear(struct oom_kills *kills)
{
    for (size_t i = 0; i < kills->count; i++)
        oom_kill_clear(&kills->items[i]);
    oom_kill_clear(&kills->ended);
    free(kills->items);
    free(kills->ended_cgroup);
    free(kills->counting_cgroup);
}

void sample_clear(struct node_sample *sample)
{
    free(sample->loads);
    free(sample->cores_busy);
    free(sample->unsampled);
    readings_clear(&sample->readings);
    device_use_clear(&sample->device_use);
    memory_limits_clear(&sample->limits);
    oom_kills_clear(&sample->oom);
    *sample = (struct node_sample){ .busy = NAN,
                                    .uptime = -1,
                                    .memory = -1,
                                    .available = -1,
                                    .load_average = { NAN, NAN, NAN },
                                    .traffic = { NAN, NAN, NAN, NAN },
                                    .probe_cost = NAN };
}
