/* Words the fix for a job's placement, and its cause. */
#include "remedy/fix.h"

#include <ctype.h>
#include <stdlib.h>

#include "facts/helpers.h"
#include "facts/sharing.h"
#include "protocol/runtimes.h"
#include "remedy/search.h"
#include "util/alloc.h"

#define WIDEN_MASKS                                                                                \
    "have each worker process widen its mask with sched_setaffinity, or start them from a thread " \
    "that is not pinned."
#define STOP_PINNING                                                                               \
    "turn off the program's own pinning (such as gmx -pin), or that of its MPI library or of a "   \
    "wrapper such as taskset."
#define SEE_VARIABLES                                                                              \
    "See whether OMP_PROC_BIND, GOMP_CPU_AFFINITY or KMP_AFFINITY is set. If none is, "

static const char *busy_noun(const struct threading *threading)
{
    return threading->has_workers ? "worker" : "thread";
}

static void print_setting(const struct process *process, const char *name, struct buffer *text)
{
    buffer_append(text, " ", "%s=%.40s", name, process_variable(process, name));
}

static void print_count_cause(const struct threading *threading, struct buffer *text)
{
    const struct process *process = threading->example->process;
    AUTO_CLEAR(buffer_clear) struct buffer set = { 0 }, unset = { 0 };
    for (enum runtime runtime = 0; threading->threads > 1 && runtime < RUNTIME_COUNT; runtime++) {
        const char *name = runtimes[runtime].count_variable;
        if (threading->count_runtimes >> runtime & 1 && process_variable(process, name)) {
            print_setting(process, name, &set);
        } else if ((threading->count_runtimes & process->program->runtimes) >> runtime & 1) {
            buffer_append(&unset, " or ", "%s", name);
        }
    }
    if (set.len)
        buffer_printf(text, " The threads come from %s.", set.data);
    else if (unset.len)
        buffer_printf(text, " No %s limits the threads.", unset.data);
}

/* The caller frees the text. */
static char *cause_text(const struct threading *threading, bool knows_runtimes)
{
    const struct process *process = threading->example->process;
    struct buffer text = { 0 }, pins = { 0 };
    print_count_cause(threading, &text);
    for (const char *const *name = pinning_variables; *name; name++)
        if (threading_is_pinned_by(process, *name))
            print_setting(process, *name, &pins);
    if (threading->pinning == PINNING_PROGRAM && knows_runtimes)
        buffer_printf(&text, " Something pinned %s %ld again after its start.",
                      job_noun(threading->example->job), threading->example->number);
    else if (pins.len && threading->has_workers)
        buffer_printf(&text, " %s pins the main thread, and the workers inherit its mask.",
                      pins.data);
    else if (pins.len)
        buffer_printf(&text, " %s pins the threads.", pins.data);
    buffer_clear(&pins);
    return buffer_take(&text);
}

static void print_flags_goal(const struct trial *trial, const struct search_result *found,
                             struct buffer *text)
{
    const struct change *change = &found->change;
    const struct job_on_node *job = &trial->nodes->job;
    if (change->is_for_all)
        buffer_printf(text,
                      "leave all %d launches unbound, with no mapping or binding flags of their "
                      "own, so that the kernel spreads them",
                      trial->watched_rivals + 1);
    else if (change->goal == RANKTOP_UNBIND)
        buffer_printf(text, "leave the ranks unbound");
    else if (change_names_cores(change) && job->count < job->node->ranks.count)
        buffer_printf(text, "give each job CPUs of its own, with job %s on %s", job->job->name,
                      cpus_named(found->used).text);
    else if (change_names_cores(change))
        buffer_printf(text, "keep the job to %s", cpus_named(found->used).text);
    else if (change->width == 1)
        buffer_printf(text, "give each rank a core of its own");
    else
        buffer_printf(text, "give each rank %d cores of its own", change->width);
}

static char *remedy_sentence(const struct trial *trial, const struct search_result *found)
{
    const struct change *change = &found->change;
    struct buffer text = { 0 };
    if (change->threads < trial->threading.threads)
        buffer_printf(&text, "run %s per %s%s", text_count((size_t)change->threads, "thread").text,
                      job_noun(trial->input->placement->job),
                      trial->input->cluster->info->knows_runtimes &&
                              threading_is_chosen_by_program(&trial->threading)
                          ? " (also in the program's own option, such as gmx -ntomp)"
                          : "");
    if (found->repins) {
        buffer_append(&text, change->keeps_flags ? ", and " : ", ", "%s",
                      change->pins == PINS_TO_CORES ? "pin each thread to a core"
                                                    : "stop pinning threads");
    }
    if (!change->keeps_flags) {
        buffer_separate(&text, ", and ");
        print_flags_goal(trial, found, &text);
    }
    char *paste = remedy_text(&found->remedy, job_title(trial->input->placement->job));
    buffer_append(&text, ": ", "%s", paste);
    free(paste);
    const struct ranktop_plugin *plugin = trial->input->placement->job->plugin;
    const char *replaced = found->remedy.flags && plugin->launcher->replaces
                               ? plugin->launcher->replaces(found->remedy.flags)
                               : NULL;
    if (replaced) {
        AUTO_FREE char *options = text_clean(alloc_string(replaced));
        buffer_printf(&text, " in place of %s", options);
    }
    text.data[0] = (char)toupper((unsigned char)text.data[0]);
    return buffer_take(&text);
}

static void word_own_pinning(const struct trial *trial, struct fix *fix)
{
    const bool has_workers = trial->threading.has_workers;
    fix->text = alloc_string(has_workers ? WIDEN_MASKS : STOP_PINNING);
    *fix->text = (char)toupper((unsigned char)*fix->text);
    fix->look = has_workers ? SEE_VARIABLES WIDEN_MASKS : SEE_VARIABLES STOP_PINNING;
    if (!trial->input->cluster->info->knows_runtimes)
        fix->promise.doubt = text_label("the recording lacks the threads' settings");
}

static int busy_threads_of(const struct job_on_node *job)
{
    int busy = 0;
    for (size_t i = 0; i < job->count; i++)
        busy += job->ranks[i].busy_threads;
    return busy;
}

static char *tasks_text(const struct trial_node *node)
{
    const int busy = busy_threads_of(&node->job);
    if (busy <= node->cores)
        return alloc_string(
            "Do not pin them, with taskset or otherwise, to fewer cores than the job has.");
    return alloc_printf("Have the program run at most %d workers or threads at once%s. A pool that "
                        "counts the node's CPUs must be told the job's.",
                        node->cores,
                        busy <= node->job.node->machine.topo->core_count
                            ? text_label(", or ask for %d cores", busy).text
                            : "");
}

/* How many threads of the job stay busy, if a rank may have at most so many. */
static double threads_left(const struct trial *trial, int most)
{
    const struct placement *placement = trial->input->placement;
    double left = 0;
    EACH_PART (part, placement) {
        const struct rank *ranks = placement_ranks(trial->input->cluster, part);
        for (size_t i = 0; i < part->placement.count; i++)
            left += fmin(fmax(ranks[i].busy_threads, 1), most);
    }
    return left;
}

/* A rank that now has a core for each of its busy threads, which are more than `cores`; or NULL. */
static const struct rank *rank_that_loses(const struct trial *trial, int cores)
{
    EACH_ITEM (struct trial_node, node, trial->nodes, trial->node_count) {
        const struct job_on_node *job = &node->job;
        const bool all_fit =
            busy_threads_of(job) <= job_on_node_count_cores(job) && node->spare_cores >= 0;
        EACH_ITEM (struct rank, rank, job->ranks, job->count)
            if (all_fit && rank->busy_threads > cores &&
                rank->busy_threads <= topo_count_cores(job->node->machine.topo, rank->cpus))
                return rank;
    }
    return NULL;
}

static struct promise promise_of(const struct trial *trial, const struct change *change)
{
    const struct job_on_node *job = &trial->nodes->job;
    struct promise promise = { PROMISE_CHANGE, .threads = threads_left(trial, change->threads) };
    const bool binds = !change->keeps_flags && change->goal != RANKTOP_UNBIND;
    if (change->threads < trial->threading.threads)
        promise.cpus = promise.threads;
    else if (binds)
        promise.cpus =
            (double)trial->input->placement->rank_count * fmax(change->threads, change->width);
    if (binds && (int)job->count * change->width < job_on_node_count_cores(job))
        promise.kind = PROMISE_LESS;
    const struct rank *loser = rank_that_loses(
        trial, binds && change->width < change->threads ? change->width : change->threads);
    if (loser)
        promise.doubt = text_label("the best change found would take cores that work from %s",
                                   rank_text(loser).text);
    return promise;
}

static void word_obstacle(const struct trial *trial, struct fix *fix)
{
    const struct threading *threading = &trial->threading;
    const struct trial_node *node = trial->nodes;
    const int cores = search_cores_per_rank(trial);
    const long excess =
        (long)node->job.count - (long)node->cores * node->job.node->machine.topo->smt;
    fix->is_generic = threading->pinning != PINNING_PROGRAM;
    fix->promise.kind = PROMISE_CHANGE;
    if (threading->pinning == PINNING_PROGRAM)
        word_own_pinning(trial, fix);
    else if (search_needs_all_launches(trial))
        fix->text = alloc_string(COLLISION_FIX);
    else if (node->job.job->is_tasks)
        fix->text = tasks_text(node);
    else if (excess > 0)
        fix->text = alloc_printf("Start %s fewer on the node, or give the job more CPUs.",
                                 text_count((size_t)excess, "rank").text);
    else if (cores < 1)
        fix->text = alloc_string("Bind each rank to a hardware thread of its own, or give the job "
                                 "more CPUs.");
    else if (threading->threads > cores * node->job.node->machine.topo->smt)
        fix->text = alloc_printf("Have the program run at most %s per rank, or give the job more "
                                 "CPUs.",
                                 text_count((size_t)cores, busy_noun(threading)).text);
    else
        fix->text =
            alloc_printf("Give each rank %s of its own, within one socket. ranktop knows no "
                         "flags that do so here and keep the policy.",
                         text_count((size_t)fmin(threading->threads, cores), "core").text);
    if (fix->is_generic && !node->job.job->is_tasks && cores >= 1 &&
        threading->threads > cores * node->job.node->machine.topo->smt)
        fix->promise.cpus = threads_left(trial, cores);
}

struct fix *fix_create(const struct check_input *input, bool must_bind)
{
    struct fix *fix = alloc_zeroed(1, sizeof *fix);
    AUTO_CLEAR(trial_clear) struct trial trial = trial_create(input);
    AUTO_CLEAR(search_result_clear) struct search_result found = search_remedy(&trial, must_bind);
    fix->cause = cause_text(&trial.threading, input->cluster->info->knows_runtimes);
    fix->remedy = remedy_copy(&found.remedy);
    if (remedy_is_change(&fix->remedy)) {
        fix->text = remedy_sentence(&trial, &found);
        fix->promise = promise_of(&trial, &found.change);
    } else {
        word_obstacle(&trial, fix);
    }
    if (trial_is_in_narrow_step(&trial))
        fix->promise.limit =
            text_label("its Slurm step has only %s of the job's; srun -c sets that",
                       cpus_named(trial.nodes->open).text);
    return fix;
}

void fix_destroy(struct fix *fix)
{
    remedy_clear(&fix->remedy);
    free(fix->text);
    free(fix->cause);
    free(fix);
}
