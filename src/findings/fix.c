/* Words the fix for a job's placement, and its cause. */
#include "findings/fix.h"

#include <ctype.h>
#include <stdlib.h>

#include "findings/search.h"
#include "protocol/runtimes.h"
#include "util/alloc.h"

static const char *busy_noun(const struct threading *threading)
{
    return threading->has_workers ? "worker" : "thread";
}

static void print_setting(const struct process *process, const char *name, struct buffer *text)
{
    buffer_separate(text, " ");
    buffer_printf(text, "%s=%.40s", name, ranktop_value(process->facts.variables, name));
}

static void print_count_cause(const struct threading *threading, struct buffer *text)
{
    const struct process *process = threading->example->process;
    struct buffer set = { 0 }, unset = { 0 };
    for (enum runtime runtime = 0; threading->threads > 1 && runtime < RUNTIME_COUNT; runtime++) {
        const char *name = runtimes[runtime].count_variable;
        if (threading->count_runtimes >> runtime & 1 &&
            ranktop_value(process->facts.variables, name)) {
            print_setting(process, name, &set);
        } else if ((threading->count_runtimes & process->program->runtimes) >> runtime & 1) {
            buffer_separate(&unset, " or ");
            buffer_printf(&unset, "%s", name);
        }
    }
    if (set.len)
        buffer_printf(text, " The threads come from %s.", set.data);
    else if (unset.len)
        buffer_printf(text, " No %s limits the threads.", unset.data);
    buffer_clear(&set);
    buffer_clear(&unset);
}

/* The caller frees the text. */
static char *cause_text(const struct threading *threading)
{
    const struct process *process = threading->example->process;
    struct buffer text = { 0 }, pins = { 0 };
    print_count_cause(threading, &text);
    for (const char *const *name = pinning_variables; *name; name++)
        if (threading_is_pinned_by(process, *name))
            print_setting(process, *name, &pins);
    if (threading->pinning == PINNING_PROGRAM)
        buffer_printf(&text, " The masks of %s %ld were narrowed after its start.",
                      job_noun(threading->example->job), threading->example->number);
    else if (threading->pinning != PINNING_NONE && threading->has_workers)
        buffer_printf(&text, " %s pins the main thread, and the workers inherit its mask.",
                      pins.data);
    else if (threading->pinning != PINNING_NONE)
        buffer_printf(&text, " %s pins the threads.", pins.data);
    buffer_clear(&pins);
    return buffer_take(&text);
}

static void print_flags_goal(const struct trial *trial, const struct search_result *found,
                             struct buffer *text)
{
    const struct change *change = &found->change;
    const struct job_on_node *job = &trial->nodes->job;
    if (change->goal == RANKTOP_UNBIND)
        buffer_printf(text, "leave the ranks unbound");
    else if (change_names_cores(change) && job->count < job->node->rank_count)
        buffer_printf(text, "give each job CPUs of its own, with job %s on %s", job->job->id,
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
        buffer_separate(&text, change->keeps_flags ? ", and " : ", ");
        buffer_printf(&text, "%s",
                      change->pins == PINS_TO_CORES ? "pin each thread to a core"
                                                    : "stop pinning threads");
    }
    if (!change->keeps_flags) {
        buffer_separate(&text, ", and ");
        print_flags_goal(trial, found, &text);
    }
    char *paste = remedy_text(&found->remedy, job_title(trial->input->placement->job));
    buffer_separate(&text, ": ");
    buffer_printf(&text, "%s", paste);
    free(paste);
    const struct ranktop_plugin *plugin = trial->input->placement->job->plugin;
    const char *replaced = found->remedy.flags && plugin->launcher->replaces
                               ? plugin->launcher->replaces(found->remedy.flags)
                               : NULL;
    if (replaced) {
        char *options = text_clean(alloc_string(replaced));
        buffer_printf(&text, " in place of %s", options);
        free(options);
    }
    text.data[0] = (char)toupper((unsigned char)text.data[0]);
    return buffer_take(&text);
}

static char *own_pinning_text(const struct trial *trial)
{
    const char *variables =
        trial->input->cluster->info->knows_runtimes
            ? ""
            : " If OMP_PROC_BIND, GOMP_CPU_AFFINITY or KMP_AFFINITY is set, unset it.";
    if (trial->threading.has_workers)
        return alloc_printf(
            "No flag of the launcher helps: have each worker process widen its mask "
            "with sched_setaffinity, or start them from a thread that is not "
            "pinned.%s",
            variables);
    return alloc_printf(
        "No flag of the launcher helps: turn off the program's own pinning (such as "
        "gmx -pin), or that of its MPI library or of a wrapper such as taskset.%s",
        variables);
}

static char *tasks_text(const struct trial_node *node)
{
    int busy = 0;
    for (size_t i = 0; i < node->job.count; i++)
        busy += node->job.ranks[i].busy_threads;
    if (busy <= node->cores)
        return alloc_string(
            "Do not pin them, with taskset or otherwise, to fewer cores than the job has.");
    return alloc_printf("Have the program run at most %d workers or threads at once, or ask for %d "
                        "cores. A pool that counts the node's CPUs must be told the job's.",
                        node->cores, busy);
}

static void word_obstacle(const struct trial *trial, struct fix *fix)
{
    const struct threading *threading = &trial->threading;
    const struct trial_node *node = trial->nodes;
    const int cores = search_cores_per_rank(trial);
    const long excess = (long)node->job.count - (long)node->cores * node->job.node->topo->smt;
    fix->is_vague = threading->pinning != PINNING_PROGRAM;
    if (threading->pinning == PINNING_PROGRAM)
        fix->text = own_pinning_text(trial);
    else if (node->job.job->is_tasks)
        fix->text = tasks_text(node);
    else if (excess > 0)
        fix->text = alloc_printf("Start %s fewer on the node, or give the job more CPUs.",
                                 text_count((size_t)excess, "rank").text);
    else if (cores < 1)
        fix->text = alloc_string("Bind each rank to a hardware thread of its own, or give the job "
                                 "more CPUs.");
    else if (threading->threads > cores)
        fix->text = alloc_printf("Have the program run at most %s per rank, or give the job more "
                                 "CPUs.",
                                 text_count((size_t)cores, busy_noun(threading)).text);
    else
        fix->text =
            alloc_printf("Give each rank %s of its own, within one socket. ranktop knows no "
                         "flags that do so here and keep the policy.",
                         text_count((size_t)threading->threads, "core").text);
}

struct fix *fix_create(const struct check_input *input, bool must_bind)
{
    struct fix *fix = alloc_zeroed(1, sizeof *fix);
    struct trial trial = trial_create(input);
    struct search_result found = search_remedy(&trial, must_bind);
    fix->cause = cause_text(&trial.threading);
    fix->remedy = remedy_copy(&found.remedy);
    if (remedy_is_change(&fix->remedy))
        fix->text = remedy_sentence(&trial, &found);
    else
        word_obstacle(&trial, fix);
    search_result_clear(&found);
    trial_clear(&trial);
    return fix;
}

void fix_destroy(struct fix *fix)
{
    remedy_clear(&fix->remedy);
    free(fix->text);
    free(fix->cause);
    free(fix);
}
