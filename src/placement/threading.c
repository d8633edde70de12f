/* How a job uses threads on a node, and what has given them their masks. */
#include "placement/threading.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "protocol/runtimes.h"
#include "util/buffer.h"

static const char *value_of(const struct process *process, const char *name)
{
    const char *value = process_variable(process, name);
    return value ? value : "";
}

bool threading_is_pinned_by(const struct process *process, const char *name)
{
    static const char *const off[] = { "",       "0",          "[fF][aA][lL][sS][eE]",
                                       "*none*", "*disabled*", "verbose",
                                       NULL };
    const bool is_openmp = text_starts(name, "OMP_") || text_starts(name, "GOMP_");
    if (is_openmp && strcasecmp(value_of(process, "OMP_PROC_BIND"), "false") == 0)
        return false;
    if (strcmp(name, "GOMP_CPU_AFFINITY") == 0) /* 0 is a CPU */
        return *value_of(process, name);
    return !text_matches(value_of(process, name), off);
}

static enum pinning pinning_by_variables(const struct process *process)
{
    static const char *const dealing[] = { "", "true", "close", "spread", NULL };
    enum pinning pinning = PINNING_NONE;
    for (const char *const *name = pinning_variables; *name; name++) {
        if (!threading_is_pinned_by(process, *name))
            continue;
        if (!text_starts(*name, "OMP_") || strcmp(value_of(process, "OMP_PLACES"), "cores") != 0 ||
            !text_matches(value_of(process, "OMP_PROC_BIND"), dealing))
            return PINNING_VARIABLES;
        pinning = PINNING_TO_CORES;
    }
    return pinning;
}

static void add_masks(const struct process *process, hwloc_bitmap_t cpus)
{
    for (size_t t = 0; t < process->thread_count; t++)
        hwloc_bitmap_or(cpus, cpus, process->threads[t].mask);
}

/* A wrapper script and idle threads keep the mask that the rank started with. */
bool threading_given_cpus(const struct job_on_node *job, const struct demands *demands,
                          const struct rank *rank, hwloc_bitmap_t given)
{
    const struct ranktop_launcher *launcher = job_launcher(rank->job);
    const size_t index = (size_t)(rank - job->node->ranks.items);
    LOCAL_BITMAP(busy);
    char list[1024] = "";
    hwloc_bitmap_copy(busy, rank->cpus);
    for (size_t i = demands->first[index]; i < demands->first[index + 1]; i++)
        hwloc_bitmap_or(busy, busy, demands->items[i].cpus);
    hwloc_bitmap_copy(given, busy);
    if (launcher && launcher->binds_in_library)
        return false;
    AUTO_FREE struct ranktop_process *facts =
        launcher && launcher->bound_to ? process_facts(rank->process) : NULL;
    const bool is_told = facts && launcher->bound_to(facts, list, sizeof list - 1) &&
                         (strcmp(list, "0-") != 0 || !job_on_node_may_be_shared(job)) &&
                         hwloc_bitmap_list_sscanf(given, list) == 0;
    hwloc_const_bitmap_t cpuset = rank_cpuset(rank);
    hwloc_bitmap_or(given, given, busy);
    for (const struct process *at = rank->process; at && at->rank == (int)index; at = at->parent)
        add_masks(at, given);
    hwloc_bitmap_and(given, given, job->node->machine.topo->pus);
    if (cpuset)
        hwloc_bitmap_and(given, given, cpuset);
    return is_told || !hwloc_bitmap_isincluded(given, busy);
}

static enum pinning pinning_of(const struct job_on_node *job, const struct demands *demands,
                               const struct rank *rank)
{
    const size_t index = (size_t)(rank - job->node->ranks.items);
    const enum pinning by_variables = pinning_by_variables(rank->process);
    /* Nothing reads them in a program without threads. */
    if (by_variables != PINNING_NONE &&
        (rank->process->program->runtimes || rank->busy_threads > 1))
        return by_variables;
    LOCAL_BITMAP(given);
    threading_given_cpus(job, demands, rank, given);
    for (size_t i = demands->first[index]; i < demands->first[index + 1]; i++)
        if (!hwloc_bitmap_isincluded(given, demands->items[i].cpus))
            return PINNING_PROGRAM;
    return PINNING_NONE;
}

static long count_set_by(const struct process *process, enum runtime runtime)
{
    return strtol(value_of(process, runtimes[runtime].count_variable), NULL, 10);
}

/* A runtime that is linked statically shows only by a variable that fits. Where the probe was not
 * asked, it is most likely OpenMP. */
static unsigned count_runtimes_of(const struct job_on_node *job, const struct rank *rank,
                                  int threads)
{
    const struct process *process = rank->process;
    unsigned deciding = 0;
    long most = 0;
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        const long count = count_set_by(process, runtime);
        const bool is_mapped = process->program->runtimes >> runtime & 1;
        if ((is_mapped && !count) || (count > 1 && (is_mapped || count == threads))) {
            deciding |= 1U << runtime;
            most += count ? count : threads;
        }
    }
    if (!deciding && !job->cluster->info->knows_runtimes && threads > 1 &&
        !count_set_by(process, RUNTIME_OPENMP))
        return 1U << RUNTIME_OPENMP;
    return most >= threads ? deciding : 0;
}

/* A program may be between two parallel regions. */
static int threads_of(const struct rank *rank)
{
    const long asked = count_set_by(rank->process, RUNTIME_OPENMP);
    const bool has_them = rank->process->program->runtimes >> RUNTIME_OPENMP & 1 &&
                          asked <= (long)rank->process->thread_count;
    const int threads = has_them && asked > rank->busy_threads ? (int)asked : rank->busy_threads;
    return threads > 1 ? threads : 1;
}

/* Unless a variable says otherwise, all runtimes but Julia's fill the cores that they find. */
static int possible_threads_of(const struct job_on_node *job, const struct rank *rank)
{
    const struct process *process = rank->process;
    const int cores = topo_count_cores(job->node->machine.topo, rank->cpus);
    long most = 1;
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        long count = count_set_by(process, runtime);
        if (!count && runtime != RUNTIME_JULIA)
            count = count_set_by(process, RUNTIME_OPENMP) ? count_set_by(process, RUNTIME_OPENMP)
                                                          : cores;
        if (process->program->runtimes >> runtime & 1 && count > most)
            most = count;
    }
    return most < MAX_PUS ? (int)most : MAX_PUS;
}

struct threading threading_merge(struct threading a, struct threading b)
{
    if (!a.example)
        return b;
    struct threading merged = b.pinning > a.pinning ? b : a;
    merged.threads = a.threads > b.threads ? a.threads : b.threads;
    merged.possible = a.possible > b.possible ? a.possible : b.possible;
    merged.has_workers = a.has_workers || b.has_workers;
    merged.count_runtimes = a.threads >= b.threads ? a.count_runtimes : b.count_runtimes;
    if (merged.has_workers)
        merged.count_runtimes = 0;
    return merged;
}

struct threading threading_of(const struct job_on_node *job, const struct demands *demands)
{
    struct threading all = { 0 };
    EACH_ITEM (struct rank, rank, job->ranks, job->count) {
        const size_t *first = &demands->first[rank - job->node->ranks.items];
        struct threading own = { threads_of(rank), possible_threads_of(job, rank), .example = rank,
                                 .pinning = pinning_of(job, demands, rank) };
        own.has_workers = first[1] > first[0] &&
                          demands->items[first[0]].process != demands->items[first[1] - 1].process;
        own.count_runtimes = own.has_workers ? 0 : count_runtimes_of(job, rank, own.threads);
        all = threading_merge(all, own);
    }
    return all;
}

bool threading_is_chosen_by_program(const struct threading *threading)
{
    const struct rank *rank = threading->example;
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        if (threading->count_runtimes >> runtime & 1 && count_set_by(rank->process, runtime))
            return false;
    return threading->pinning == PINNING_NONE &&
           threading->threads > hwloc_bitmap_weight(rank->cpus);
}

bool threading_is_setting(const struct rank *rank, const char *setting)
{
    const struct label name = text_label("%.*s", (int)strcspn(setting, "="), setting);
    return runtime_is_setting(setting) ||
           (job_launcher(rank->job) &&
            text_matches(name.text, job_launcher(rank->job)->binding_variables));
}

char *threading_settings_text(const struct rank *rank)
{
    struct buffer text = { 0 };
    AUTO_FREE struct ranktop_process *facts = process_facts(rank->process);
    for (const char *const *setting = facts->variables; *setting; setting++) {
        if (threading_is_setting(rank, *setting))
            buffer_append(&text, " ", "%s", *setting);
    }
    return buffer_take(&text);
}
