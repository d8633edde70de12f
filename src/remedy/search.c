/* Looks for the smallest change to a job that passes its trial. Threads are worth most: it starts
 * with as many as the cores allow. For each number it tries the present flags, then flags for the
 * policy, then flags that name vacant cores. */
#include "remedy/search.h"

#include <stdlib.h>
#include <string.h>

#include "placement/advice.h"
#include "protocol/runtimes.h"
#include "util/alloc.h"

static const struct process *example_of(const struct trial *trial)
{
    return trial->threading.example->process;
}

static const char *present_value(const struct trial *trial, const char *name)
{
    return process_variable(example_of(trial), name);
}

/* Without a variable, a runtime starts a thread for each PU of its mask, which may change. */
static void set_counts(const struct trial *trial, const struct change *change, bool masks_change,
                       struct remedy *remedy)
{
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        const char *name = runtimes[runtime].count_variable, *value = present_value(trial, name);
        const long count = value ? strtol(value, NULL, 10) : 0;
        const bool is_needed = count > 0
                                   ? count > change->threads
                                   : masks_change || change->threads < trial->threading.threads;
        if (trial->threading.count_runtimes >> runtime & 1 && is_needed)
            remedy_set(remedy, name, text_label("%d", change->threads).text);
    }
}

static bool repins(const struct trial *trial, enum pins pins)
{
    const enum pinning pinning = trial->threading.pinning;
    return pinning == PINNING_VARIABLES || (pinning == PINNING_TO_CORES && pins == PINS_NONE);
}

static void set_pins(const struct trial *trial, enum pins pins, struct remedy *remedy)
{
    for (const char *const *name = pinning_variables; *name; name++) {
        const char *present = present_value(trial, *name), *wanted = NULL;
        if (pins == PINS_TO_CORES && text_starts(*name, "OMP_"))
            wanted = strcmp(*name, "OMP_PLACES") == 0 ? "cores" : "close";
        if (wanted ? !present || strcmp(present, wanted) != 0 : present != NULL)
            remedy_set(remedy, *name, wanted);
    }
}

/* A variable that the ranks have now reaches them somehow. False if a new one would not. */
static bool forward_variables(const struct trial *trial, struct remedy *remedy)
{
    const struct ranktop_launcher *launcher = job_launcher(trial->nodes->job.job);
    const char *option = launcher ? launcher->forward_option : NULL;
    for (size_t i = 0; option && trial->input->cluster->count > 1 && i < remedy->variable_count;
         i++) {
        const struct remedy_variable *variable = &remedy->variables[i];
        if (!variable->value || (!remedy->flags && present_value(trial, variable->name)))
            continue;
        if (!remedy->flags)
            return false;
        char *flags = alloc_printf("%s %s %s", remedy->flags, option, variable->name);
        free(remedy->flags);
        remedy->flags = flags;
    }
    return true;
}

static bool try_change(const struct trial *trial, struct change change,
                       struct search_result *result)
{
    char *advice;
    if (!trial_run(trial, &change, &advice, result->used))
        return false;
    struct remedy *remedy = &result->remedy;
    result->change = change;
    result->repins = repins(trial, change.pins);
    set_counts(trial, &change, advice || result->repins, remedy);
    if (result->repins)
        set_pins(trial, change.pins, remedy);
    if (advice) {
        remedy_take_advice(remedy, advice);
        for (const char *const *name = job_launcher(trial->nodes->job.job)->binding_variables;
             name && *name; name++)
            if (present_value(trial, *name) && !remedy_has(remedy, *name))
                remedy_set(remedy, *name, NULL);
    }
    free(advice);
    if (!forward_variables(trial, remedy))
        remedy_clear(remedy);
    return remedy_is_change(remedy);
}

static bool allows(const struct trial *trial, enum policy policy)
{
    return !trial->policies || trial->policies >> policy & 1;
}

enum { BOUND_POLICY_COUNT = 3 };

/* Domains that are overfull make scatter look like bunch too, so scatter is then the one meant.
 * Where there is no policy to keep, bunch has the simplest flags. */
static enum policy policy_to_try(const struct trial *trial, int turn)
{
    static const enum policy simplest[] = { POLICY_BUNCH, POLICY_SCATTER, POLICY_SPREAD };
    static const enum policy meant[] = { POLICY_SCATTER, POLICY_BUNCH, POLICY_SPREAD };
    return trial->level == LEVEL_NONE ? simplest[turn] : meant[turn];
}

static bool try_policies(const struct trial *trial, struct change change,
                         struct search_result *result)
{
    /* Launchers spread over different cores, which matters where other jobs have some. */
    const bool is_alone = trial->nodes->job.count == trial->nodes->job.node->ranks.count;
    for (int i = 0; i < BOUND_POLICY_COUNT; i++) {
        change.goal = advice_goal(policy_to_try(trial, i));
        if (allows(trial, policy_to_try(trial, i)) && (is_alone || change.goal != RANKTOP_SPREAD) &&
            try_change(trial, change, result))
            return true;
    }
    change.goal = RANKTOP_OWN_CORES;
    if (try_change(trial, change, result))
        return true;
    change.goal = RANKTOP_ONE_SOCKET;
    return !trial->policies && try_change(trial, change, result);
}

static bool try_cores(const struct trial *trial, struct change change, struct search_result *result)
{
    for (int i = 0; i < BOUND_POLICY_COUNT; i++) {
        change.order = policy_to_try(trial, i);
        change.goal = RANKTOP_KEEP_TO;
        if (allows(trial, change.order) && try_change(trial, change, result))
            return true;
    }
    change.order = POLICY_BUNCH;
    change.goal = RANKTOP_SHARE;
    return try_change(trial, change, result);
}

/* The vacant cores of the first socket may be too few, so it also starts from each later one. */
static bool try_vacant_cores(const struct trial *trial, struct change change,
                             struct search_result *result)
{
    const struct domains *sockets = &trial->nodes->job.node->machine.topo->levels[LEVEL_SOCKET];
    LOCAL_BITMAP(on);
    hwloc_bitmap_copy(on, trial->nodes->vacant);
    if (hwloc_bitmap_isequal(on, trial->nodes->open))
        return false;
    change.on = on;
    for (int socket = 0; !hwloc_bitmap_iszero(on); socket++) {
        if (try_cores(trial, change, result))
            return true;
        if (socket >= sockets->count)
            break;
        hwloc_bitmap_andnot(on, on, sockets->objects[socket]->cpuset);
    }
    return false;
}

int search_cores_per_rank(const struct trial *trial)
{
    int least = MAX_PUS;
    EACH_ITEM (struct trial_node, node, trial->nodes, trial->node_count)
        if (node->job.count && node->cores / (int)node->job.count < least)
            least = node->cores / (int)node->job.count;
    return least;
}

static int cores_per_domain(const struct trial *trial)
{
    const struct plan plan = { { POLICY_BUNCH, trial->level }, .open = trial->nodes->open };
    return advice_request(trial->nodes->job.node->machine.topo, &plan, RANKTOP_BUNCH).domain_cores;
}

/* Ranks keep the cores that they have, or get one for each thread, or so many more that they fill
 * their domains evenly. */
static bool try_widths(const struct trial *trial, struct change change,
                       struct search_result *result)
{
    const struct width present = trial->input->placement->width;
    const int most = search_cores_per_rank(trial), domain = cores_per_domain(trial);
    const int needed = change.threads < most ? change.threads : most;
    int even = needed;
    while (even > 0 && even < domain && domain % even)
        even++;
    const int widths[] = { present.binding == BINDING_CORES && present.cores > needed
                               ? present.cores
                               : 0,
                           needed, even > needed ? even : 0 };
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        change.width = widths[i];
        if (change.width > 0 && change.width <= most &&
            (try_policies(trial, change, result) || try_vacant_cores(trial, change, result)))
            return true;
    }
    return false;
}

static bool try_flags(const struct trial *trial, struct change change, struct search_result *result)
{
    const struct trial_node *node = trial->nodes;
    change.keeps_flags = true;
    if ((trial->launcher_mask_known || !repins(trial, change.pins)) &&
        try_change(trial, change, result))
        return true;
    change.keeps_flags = false;
    change.goal = RANKTOP_UNBIND;
    change.width = 1;
    if (trial->policies == 1 << POLICY_UNBOUND)
        return try_change(trial, change, result);
    const bool needs_all = !trial->policies && node->job.count == 1 &&
                           change.threads >= node->cores && !job_on_node_may_be_shared(&node->job);
    return (needs_all && try_change(trial, change, result)) || try_widths(trial, change, result);
}

/* A user who pins threads keeps them pinned if that works. Workers would inherit one core. */
static bool try_threads(const struct trial *trial, int threads, struct search_result *result)
{
    const struct threading *threading = &trial->threading;
    const bool may_pin = threading->pinning != PINNING_NONE && !threading->has_workers &&
                         !(example_of(trial)->program->runtimes >> RUNTIME_JULIA & 1);
    return (may_pin &&
            try_flags(trial, (struct change){ .threads = threads, .pins = PINS_TO_CORES },
                      result)) ||
           try_flags(trial, (struct change){ .threads = threads, .pins = PINS_NONE }, result);
}

/* One rank on a node, or ranks in no order, have no policy to keep. */
static void choose_policies(struct trial *trial, bool must_bind)
{
    const struct expectation *expected = trial->input->settings->expectation;
    const struct placement *placement = trial->input->placement;
    const bool is_unbound = placement->policies == 1 << POLICY_UNBOUND;
    if (expected && (expected->policy != POLICY_UNBOUND || !must_bind)) {
        trial->policies = 1U << expected->policy;
        trial->level = expected->level;
    } else if (is_unbound) {
        trial->policies = must_bind ? BOUND_POLICIES : placement->policies;
    } else if (trial->nodes->job.count > 1 && placement->policies & BOUND_POLICIES) {
        trial->policies = placement->policies;
        trial->level = placement->level;
    }
}

/* Threads that fit the hardware threads of their cores are kept. A job that may be in a serial
 * phase keeps room for those that it can start. */
static int most_threads(const struct trial *trial)
{
    const struct threading *threading = &trial->threading;
    const int cores = search_cores_per_rank(trial);
    if (!threading->count_runtimes)
        return threading->threads;
    if (threading->threads > cores * trial->nodes->job.node->machine.topo->smt)
        return cores > 1 ? cores : 1;
    const int possible = threading->possible < cores ? threading->possible : cores;
    return possible > threading->threads ? possible : threading->threads;
}

/* A driver that starts its launches alike cannot give each its own flags. */
static bool try_all_launches(const struct trial *trial, struct search_result *result)
{
    return trial->watched_rivals > (trial->rivals_are_apart ? 1 : 0) && !trial->rivals_differ &&
           !trial->input->settings->expectation &&
           try_change(trial,
                      (struct change){ trial->threading.threads, PINS_NONE, .goal = RANKTOP_UNBIND,
                                       .is_for_all = true, .width = 1 },
                      result);
}

bool search_needs_all_launches(const struct trial *trial)
{
    return trial->watched_rivals && trial->watched_rivals + trial->other_rivals > 1;
}

struct search_result search_remedy(struct trial *trial, bool must_bind)
{
    struct search_result result = { .used = cpus_create() };
    choose_policies(trial, must_bind);
    if (trial->threading.pinning == PINNING_PROGRAM ||
        (!must_bind && (try_all_launches(trial, &result) || search_needs_all_launches(trial))))
        return result;
    const int cores = search_cores_per_rank(trial), domain = cores_per_domain(trial),
              most = most_threads(trial);
    for (int threads = most; threads >= (trial->threading.count_runtimes ? 1 : most); threads--)
        if ((threads == most || threads == cores || domain % threads == 0) &&
            try_threads(trial, threads, &result))
            break;
    result.change.on = NULL;
    return result;
}

void search_result_clear(struct search_result *result)
{
    remedy_clear(&result->remedy);
    hwloc_bitmap_free(result->used);
}
