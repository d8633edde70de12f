/* The table of figures, and their getters. */
#include "figures/figures.h"

#include <assert.h>
#include <string.h>

#include "model/activity.h"
#include "model/device_use.h"

static double known(int64_t value)
{
    return value < 0 ? NAN : (double)value;
}

static double get_node_busy(const struct figure *figure, const struct figure_target *target)
{
    (void)figure;
    return target->node->sample.busy;
}

static double get_node_unused(const struct figure *figure, const struct figure_target *target)
{
    return 100 - get_node_busy(figure, target);
}

/* The part of `busy` that ranks spend in MPI or the OpenMP runtime. */
static double get_node_waiting(const struct figure *figure, const struct figure_target *target)
{
    (void)figure;
    const struct node *node = target->node;
    float waiting = NAN;
    EACH_RANK (rank, node)
        if (activity_is_sampled(rank))
            waiting = add_known(waiting, rank->run * activity_waiting(rank));
    return isnan(waiting)
               ? NAN
               : fminf(waiting / (float)node->machine.topo->core_count, node->sample.busy);
}

/* Both ways together. The argument is the inward kind. */
static double get_traffic(const struct figure *figure, const struct figure_target *target)
{
    const float *traffic = &target->node->sample.traffic[figure->argument];
    return add_known(traffic[0], traffic[1]);
}

enum { MEMORY_TOTAL, MEMORY_AVAILABLE };

static double get_node_memory(const struct figure *figure, const struct figure_target *target)
{
    return known(figure->argument == MEMORY_TOTAL ? target->node->sample.memory
                                                  : target->node->sample.available);
}

/* Of the limit that is closest to being reached. */
static double get_memory_used(const struct figure *figure, const struct figure_target *target)
{
    (void)figure;
    double percent = NAN;
    for (size_t i = 0; i < target->node->sample.limits.count; i++)
        percent = fmax(percent, 100 * target->node->sample.limits.items[i].used /
                                    target->node->sample.limits.items[i].bytes);
    return percent;
}

/* The mean of those that are measured. */
static double get_node_gpus(const struct figure *figure, const struct figure_target *target)
{
    (void)figure;
    double sum = 0, count = 0;
    for (size_t i = 0; i < target->node->machine.devices.gpu_count; i++) {
        if (!isnan(target->node->machine.devices.items[i].busy)) {
            sum += target->node->machine.devices.items[i].busy;
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

enum { GPU_INDEX, GPU_BUSY };

/* A GPU's load is a rank's only if no other rank uses it. */
static double get_rank_gpu(const struct figure *figure, const struct figure_target *target)
{
    const struct node *node = target->node;
    const int gpu = device_set_only(&node->machine.devices, target->rank->uses, DEVICE_GPU);
    if (gpu < 0 || figure->argument == GPU_INDEX)
        return known(gpu);
    EACH_RANK (other, node)
        if (other != target->rank && other->uses >> gpu & 1)
            return NAN;
    return node->machine.devices.items[gpu].busy;
}

static double get_clock(const struct figure *figure, const struct figure_target *target)
{
    (void)figure;
    return sample_clock(&target->node->sample);
}

static double get_pu_busy(const struct figure *figure, const struct figure_target *target)
{
    (void)figure;
    return sample_pu_busy(&target->node->sample, target->pu);
}

static double get_pu_time(const struct figure *figure, const struct figure_target *target)
{
    return sample_pu_time(&target->node->sample, target->pu, figure->argument);
}

enum { LAST_CPU, MOVES, RUN, WAIT, RSS, PEAK, GROWTH, READ, WRITTEN, THREADS };

static double get_of_rank(const struct figure *figure, const struct figure_target *target)
{
    const struct rank *rank = target->rank;
    const struct thread *thread = target->thread;
    switch (figure->argument) {
    case LAST_CPU:
        return known(thread ? thread->cpu : rank->process->last_cpu);
    case MOVES:
        return rank->process->moves;
    case RUN:
        return thread ? thread->run : rank->run;
    case WAIT:
        return thread ? thread->wait : rank->wait;
    case RSS:
        return known(rank->process->rss);
    case PEAK:
        return known(rank->process->peak);
    case GROWTH:
        return rank->process->growth < 0 ? 0 : rank->process->growth;
    case READ:
        return rank->read;
    case WRITTEN:
        return rank->written;
    default:
        return (double)rank->process->thread_count;
    }
}

static double get_share(const struct figure *figure, const struct figure_target *target)
{
    return share_of(activity_recent(target->rank), (enum code_kind)figure->argument);
}

static double get_cpu_per_thread(const struct figure *figure, const struct figure_target *target)
{
    (void)figure;
    const struct rank *rank = target->rank;
    return rank->busy_threads > 1 ? rank->run / (float)rank->busy_threads : rank->run;
}

/* The part of `cpu_per_thread` that is spent in MPI or the OpenMP runtime. */
static double get_rank_waiting(const struct figure *figure, const struct figure_target *target)
{
    return activity_is_sampled(target->rank)
               ? get_cpu_per_thread(figure, target) * activity_waiting(target->rank)
               : NAN;
}

/* Of the CPU time of its sampled ranks. */
static double get_node_share(const struct figure *figure, const struct figure_target *target)
{
    struct sample_counts sum = { 0 };
    EACH_RANK (rank, target->node)
        sample_counts_add(&sum, 1, activity_recent(rank));
    return share_of(&sum, (enum code_kind)figure->argument);
}

enum { ALL_BLOCKED = ACCOUNT_PARTS };

static double part_of(const struct account *account, int argument)
{
    if (argument == ALL_BLOCKED)
        return 100 * account_sum(account, ACCOUNT_FILE, ACCOUNT_OTHER) / account_total(account);
    return account_percent(account, (enum account_part)argument);
}

static double get_rank_account(const struct figure *figure, const struct figure_target *target)
{
    const struct account account = activity_last_account(target->node, target->rank, true);
    return part_of(&account, figure->argument);
}

static bool was_idle(const struct rank *rank) /* in the last interval */
{
    const struct time_spent time = activity_time(rank);
    return account_total(&time.last) < 1;
}

/* Of the working threads of its ranks. */
static double get_node_account(const struct figure *figure, const struct figure_target *target)
{
    struct account sum = { 0 };
    EACH_RANK (rank, target->node) {
        if (rank->job->is_tasks && target->node->ranks.count > 1 && was_idle(rank))
            continue;
        const struct account own = activity_last_account(target->node, rank, true);
        account_add(&sum, 1, &own);
    }
    return part_of(&sum, figure->argument);
}

#define OF_ACCOUNT(id, title, scope, flags, part, ...)                                             \
    {                                                                                              \
        "account_" id, title, scope, UNIT_PERCENT, flags,                                          \
            .get = scope == OF_RANK ? get_rank_account : get_node_account, .argument = part,       \
            .heading = id, __VA_ARGS__                                                             \
    }
/* A part is in the data of `stat` for ranks and nodes, and has a column among the ranks. */
#define ACCOUNT_PART(id, title, flags, part, width)                                                \
    OF_ACCOUNT(id, title, OF_NODE, IN_STAT | ((flags) & (IN_STAT_TABLE | OF_SAMPLES)), part,       \
               .cols = 0),                                                                         \
        OF_ACCOUNT(id, title, OF_RANK, IN_STAT | (flags), part, .cols = 5,                         \
                   .terminal_cols = (width), .noise = (part) == ACCOUNT_WORK ? -1 : IDLE_BELOW)

enum { WAIT_COLUMN = IN_RANKS_VIEW | IN_REPORT | HIDES_IF_ZERO };
enum {
    PU_COLUMN = IN_DOCUMENT | IN_STAT | IN_STAT_TABLE,
    RANK_COLUMN = IN_DOCUMENT | IN_RANKS_VIEW
};

/* clang-format off */
const struct figure figures[] = {
    { "busy", "CPU", OF_NODE, UNIT_PERCENT, IN_HISTORY, .get = get_node_busy,
      .of_job = JOB_RUNNING, .graph = { 1, 4, "CPU of the ranks", "waiting" } },
    { "infiniband", "Fabric", OF_NODE, UNIT_BYTES_PER_SECOND, IN_HISTORY,
      .get = get_traffic, .argument = FABRIC_IN, .graph = { 4, 7 } },
    { "ethernet", "Ethernet", OF_NODE, UNIT_BYTES_PER_SECOND, IN_HISTORY,
      .get = get_traffic, .argument = ETHERNET_IN, .graph = { 5, 6 } },
    { "mpi", "In MPI", OF_NODE, UNIT_PERCENT, IN_STAT | IN_STAT_TABLE | OF_SAMPLES,
      .get = get_node_share, .argument = CODE_MPI },
    { "waiting", "Waiting", OF_NODE, UNIT_PERCENT, IN_HISTORY, .get = get_node_waiting,
      .of_job = JOB_WAITING },
    { "memory_used", "Memory", OF_NODE, UNIT_PERCENT, IN_HISTORY | IN_STAT,
      .get = get_memory_used, .of_job = JOB_HIGHEST, .graph = { 3, 1, "Memory, fullest node" } },
    { "clock", "Clock", OF_NODE, UNIT_MEGAHERTZ, IN_DOCUMENT | IN_STAT | IN_SUMMARY,
      .get = get_clock },
    { "gpu", "GPU", OF_NODE, UNIT_PERCENT, IN_HISTORY | IN_STAT | IN_STAT_TABLE | OF_GPUS,
      .get = get_node_gpus, .graph = { 2, 9 } },
    { "memory", "Memory", OF_NODE, UNIT_BYTES, IN_DOCUMENT,
      .get = get_node_memory, .argument = MEMORY_TOTAL },
    { "memory_available", "Available", OF_NODE, UNIT_BYTES, IN_DOCUMENT,
      .get = get_node_memory, .argument = MEMORY_AVAILABLE },

    { "busy", "BUSY", OF_PU, UNIT_PERCENT, IN_DOCUMENT, .get = get_pu_busy },
    { "user", "USER", OF_PU, UNIT_PERCENT, PU_COLUMN,
      .get = get_pu_time, .argument = PU_USER },
    { "system", "SYSTEM", OF_PU, UNIT_PERCENT, PU_COLUMN,
      .get = get_pu_time, .argument = PU_SYSTEM },
    { "iowait", "IOWAIT", OF_PU, UNIT_PERCENT, PU_COLUMN,
      .get = get_pu_time, .argument = PU_IOWAIT },
    { "steal", "STEAL", OF_PU, UNIT_PERCENT, PU_COLUMN,
      .get = get_pu_time, .argument = PU_STEAL },
    { "idle", "IDLE", OF_PU, UNIT_PERCENT, PU_COLUMN,
      .get = get_pu_time, .argument = PU_IDLE },

    { "last_cpu", "LAST", OF_RANK, UNIT_NUMBER, RANK_COLUMN | IN_REPORT | OF_THREADS_TOO,
      .get = get_of_rank, .argument = LAST_CPU, .cols = 4, .terminal_cols = 38 },
    { "moves", "MOVES", OF_RANK, UNIT_NUMBER, IN_RANKS_VIEW | SORTABLE,
      .get = get_of_rank, .argument = MOVES, .cols = 5, .terminal_cols = 90 },
    { "cpu", "CPU", OF_RANK, UNIT_PERCENT,
      RANK_COLUMN | IN_STAT | IN_STAT_TABLE | IN_REPORT | SORTABLE | OF_THREADS_TOO | SHOWS_STOP,
      .get = get_of_rank, .argument = RUN, .cols = 5 },
    { "wait", "QUEUED", OF_RANK, UNIT_PERCENT,
      RANK_COLUMN | IN_STAT | IN_STAT_TABLE | IN_REPORT | SORTABLE | OF_THREADS_TOO,
      .get = get_of_rank, .argument = WAIT, .heading = "queued",
      .cols = 7, .terminal_cols = 46, .warns_from = MIN_WAIT },
    { "memory", "MEMORY", OF_RANK, UNIT_BYTES, RANK_COLUMN | SORTABLE,
      .get = get_of_rank, .argument = RSS, .cols = 8, .terminal_cols = 72 },
    { "threads", "THR", OF_RANK, UNIT_NUMBER, RANK_COLUMN | IN_REPORT | SORTABLE,
      .get = get_of_rank, .argument = THREADS, .cols = 4, .terminal_cols = 78 },
    { "throttled", "THROTTLED", OF_RANK, UNIT_PERCENT, RANK_COLUMN | IN_STAT | HIDES_IF_ZERO,
      .metrics = { { "throttled_usec", 1e-4, true }, { "throttled_time", 1e-7, true } },
      .cols = 9, .terminal_cols = 100, .warns_from = MIN_WAIT },
    { "mpi", "MPI", OF_RANK, UNIT_PERCENT,
      IN_RANKS_VIEW | IN_REPORT | IN_STAT | IN_STAT_TABLE | SORTABLE | HIDES_IF_ZERO | OF_SAMPLES,
      .get = get_share, .argument = CODE_MPI, .cols = 4, .terminal_cols = 50 },
    { "openmp", "OMP", OF_RANK, UNIT_PERCENT, IN_RANKS_VIEW | IN_REPORT | IN_STAT | HIDES_IF_ZERO,
      .get = get_share, .argument = CODE_OPENMP, .cols = 4, .terminal_cols = 90 },
    { "own", "OWN", OF_RANK, UNIT_PERCENT, IN_STAT, .get = get_share, .argument = CODE_OWN },
    { "memory_peak", "PEAK", OF_RANK, UNIT_BYTES, RANK_COLUMN | IN_REPORT | IN_STAT | SORTABLE,
      .get = get_of_rank, .argument = PEAK, .cols = 8, .terminal_cols = 110 },
    { "memory_growth", "GROWTH", OF_RANK, UNIT_BYTES_PER_SECOND, RANK_COLUMN | HIDES_IF_ZERO,
      .get = get_of_rank, .argument = GROWTH, .cols = 10, .terminal_cols = 150 },
    { "read", "READ", OF_RANK, UNIT_BYTES_PER_SECOND,
      RANK_COLUMN | IN_REPORT | IN_STAT | IN_SUMMARY | SORTABLE | HIDES_IF_ZERO,
      .get = get_of_rank, .argument = READ, .cols = 10, .terminal_cols = 101 },
    { "written", "WRITTEN", OF_RANK, UNIT_BYTES_PER_SECOND,
      RANK_COLUMN | IN_REPORT | IN_STAT | IN_SUMMARY | SORTABLE | HIDES_IF_ZERO,
      .get = get_of_rank, .argument = WRITTEN, .cols = 10, .terminal_cols = 100 },
    { "gpu", "GPU", OF_RANK, UNIT_NUMBER, IN_RANKS_VIEW | IN_STAT | SORTABLE | OF_GPUS,
      .get = get_rank_gpu, .argument = GPU_INDEX, .cols = 3, .terminal_cols = 51 },
    { "gpu_busy", "ITS LOAD", OF_RANK, UNIT_PERCENT,
      IN_RANKS_VIEW | IN_STAT | IN_STAT_TABLE | OF_GPUS, .get = get_rank_gpu,
      .argument = GPU_BUSY, .heading = "gpu", .cols = 8, .terminal_cols = 70 },
    { "cpu_per_thread", "CPU", OF_RANK, UNIT_PERCENT, IN_HISTORY, .get = get_cpu_per_thread },
    { "waiting", "Waiting", OF_RANK, UNIT_PERCENT, IN_HISTORY, .get = get_rank_waiting },
    ACCOUNT_PART("work", "WORK", WAIT_COLUMN | IN_STAT_TABLE | OF_SAMPLES | SORTABLE, ACCOUNT_WORK, 49),
    ACCOUNT_PART("mpi", "MPI", 0, ACCOUNT_MPI, 0),
    ACCOUNT_PART("openmp", "OMP", 0, ACCOUNT_OPENMP, 0),
    ACCOUNT_PART("running", "RUN", 0, ACCOUNT_RUNNING, 0),
    ACCOUNT_PART("queued", "QUEUED", 0, ACCOUNT_QUEUED, 0),
    ACCOUNT_PART("file", "FILE", WAIT_COLUMN, ACCOUNT_FILE, 52),
    ACCOUNT_PART("pipe", "PIPE", WAIT_COLUMN, ACCOUNT_PIPE, 52),
    ACCOUNT_PART("network", "NET", WAIT_COLUMN, ACCOUNT_NETWORK, 52),
    ACCOUNT_PART("lock", "LOCK", WAIT_COLUMN, ACCOUNT_LOCK, 52),
    ACCOUNT_PART("gpu", "ONGPU", WAIT_COLUMN, ACCOUNT_GPU, 71),
    ACCOUNT_PART("sleep", "SLEEP", WAIT_COLUMN, ACCOUNT_SLEEP, 53),
    ACCOUNT_PART("other", "OTHER", WAIT_COLUMN, ACCOUNT_OTHER, 91),
    OF_ACCOUNT("blocked", "BLOCKED", OF_NODE, IN_STAT_TABLE, ALL_BLOCKED, .cols = 0),
    { "unused", "UNUSED", OF_NODE, UNIT_PERCENT, IN_STAT_TABLE, .get = get_node_unused },
    OF_ACCOUNT("blocked", "BLOCKED", OF_RANK, IN_STAT_TABLE, ALL_BLOCKED, .cols = 0),
    { NULL },
};
/* clang-format on */
_Static_assert(sizeof figures / sizeof *figures <= MAX_FIGURES, "raise MAX_FIGURES");

const struct figure *figure_next(const struct figure *figure, enum figure_scope scope,
                                 unsigned flags)
{
    for (figure = figure ? figure + 1 : figures; figure->id; figure++)
        if (figure->scope == scope && figure->flags & flags)
            return figure;
    return NULL;
}

const struct figure *figure_named(enum figure_scope scope, const char *id)
{
    const struct figure *figure = figures;
    while (figure->id && (figure->scope != scope || strcmp(figure->id, id) != 0))
        figure++;
    assert(figure->id);
    return figure;
}

static const struct reading *reading_of(const struct figure *figure, const char *name,
                                        struct figure_target target)
{
    const struct readings *readings = &target.node->sample.readings;
    switch (figure->scope) {
    case OF_RANK:
        return readings_highest(readings, name, target.rank->process->program->cgroups);
    case OF_PU:
        return readings_find(readings, name, text_label("cpu%d", target.pu).text);
    default:
        return readings_find(readings, name, "");
    }
}

/* Returns the metric that has a reading, or NULL. */
static const struct figure_metric *find_metric(const struct figure *figure,
                                               struct figure_target target,
                                               const struct reading **reading)
{
    *reading = NULL;
    for (size_t i = 0; i < MAX_FIGURE_METRICS && figure->metrics[i].name; i++) {
        *reading = reading_of(figure, figure->metrics[i].name, target);
        if (*reading)
            return &figure->metrics[i];
    }
    return NULL;
}

const struct reading *figure_reading(const struct figure *figure, struct figure_target target)
{
    const struct reading *reading;
    find_metric(figure, target, &reading);
    return reading;
}

double figure_get_metric(const struct figure *figure, const struct figure_target *target)
{
    const struct reading *reading;
    const struct figure_metric *metric = find_metric(figure, *target, &reading);
    if (!metric || (metric->per_second && !target->node->sample.interval_ms))
        return NAN;
    const double value = reading->value * metric->scale;
    return metric->per_second ? value * 1000 / (double)target->node->sample.interval_ms : value;
}

double figure_value(const struct figure *figure, struct figure_target target)
{
    return (figure->get ? figure->get : figure_get_metric)(figure, &target);
}

bool figure_shows_stop(const struct figure *figure, struct figure_target target)
{
    if (!(figure->flags & SHOWS_STOP))
        return false;
    return target.thread ? target.thread->stopped : target.rank->stopped;
}

struct label figure_text(enum figure_unit unit, double value)
{
    if (unit == UNIT_BYTES && value < 0) /* as the model has a size that is unknown */
        value = NAN;
    if (isnan(value)) /* most nodes lack some kind of network, which is no open question */
        return text_label("%s", unit == UNIT_BYTES_PER_SECOND ? "-" : "?");
    switch (unit) {
    case UNIT_PERCENT:
        return text_label("%.0f%%", value);
    case UNIT_BYTES:
        return text_bytes((uint64_t)fmin(value, 1e19));
    case UNIT_BYTES_PER_SECOND:
        return text_label("%s/s", text_bytes((uint64_t)fmin(value, 1e19)).text);
    case UNIT_MEGAHERTZ:
        return text_label("%.0f MHz", value);
    default:
        return text_label("%.0f", value);
    }
}
