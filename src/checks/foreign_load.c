/* foreign-load: other work takes a rank's PU, and the rank waits for it. */

#include "facts/check.h"
#include "facts/helpers.h"
#include "facts/waiting.h"
#include "model/other_load.h"
#include "util/alloc.h"

enum { MIN_FOREIGN_PERCENT = 20 };

/* Threads move within an interval, so over a wide mask only the mean can be trusted, unless a
 * process that is no rank was seen on the rank's own PU. */
static float foreign_percent(const struct other_load_map *others, const struct rank *rank, int *pu)
{
    float sum = 0, most = 0;
    *pu = rank->process->last_cpu;
    EACH_BIT (cpu, rank->cpus)
        sum += others->pus[cpu].unexplained;
    const float mean = fminf(sum, others->unexplained) / (float)hwloc_bitmap_weight(rank->cpus);
    EACH_ITEM (struct thread, thread, rank->process->threads, rank->process->thread_count) {
        if (thread->wait >= MIN_WAIT && thread->cpu >= 0 && thread->cpu < others->count &&
            others->pus[thread->cpu].named > most) {
            most = others->pus[thread->cpu].named;
            *pu = thread->cpu;
        }
    }
    return fminf(100, fmaxf(mean, most));
}

/* The kernel's threads and interrupts do a good part of the job's own I/O. */
static bool is_own_io(const struct check_input *input, const struct other_load_map *others, int pu)
{
    const struct process *culprit = pu < others->count ? others->pus[pu].process : NULL;
    return (!culprit || culprit->program->is_kernel_thread) && waits_for_files_on(input->node);
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct job_on_node *job = &input->job;
    AUTO_CLEAR(other_load_clear) struct other_load_map others = { 0 };
    EACH_ITEM (struct rank, rank, job->ranks, job->count) {
        if (less_or_unknown(rank->wait, MIN_WAIT) || rank->stopped ||
            hwloc_bitmap_iszero(rank->cpus))
            continue;
        if (!others.pus)
            others = other_load_on(job->node);
        int pu;
        const float percent = foreign_percent(&others, rank, &pu);
        if (less_or_unknown(percent, MIN_FOREIGN_PERCENT) || pu < 0 ||
            is_own_io(input, &others, pu))
            continue;
        if (!facts->count)
            facts_add(facts)->value = percent;
        fact_add_rank(facts_only(facts), rank);
        hwloc_bitmap_set(facts_only(facts)->cpus, (unsigned)pu);
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    const struct rank *rank = example_rank(input, fact);
    AUTO_CLEAR(other_load_clear) struct other_load_map others = other_load_on(input->node);
    int pu;
    foreign_percent(&others, rank, &pu);
    const struct process *culprit = pu >= 0 && pu < others.count ? others.pus[pu].process : NULL;
    AUTO_FREE char *who =
        culprit ? other_work_describe(input->cluster, culprit) : alloc_string("other work");
    struct wording wording = {
        .message = alloc_printf("%s takes %.0f%% of CPU %d, where %s waits %.0f%% of the time.%s",
                                who, fact->value, pu, rank_text(rank).text, fminf(rank->wait, 100),
                                other_ranks_text(fact).text),
        .fix = culprit ? alloc_printf("Have pid %d stopped or moved, or ask for whole nodes.",
                                      culprit->pid)
                       : alloc_string(
                             "The load comes from interrupts, or from processes that are hidden or "
                             "short-lived: ask for whole nodes, or tell your site."),
    };
    if (culprit && process_is_ranktop(culprit))
        alloc_replace(&wording.fix,
                      "That is a ranktop: run it on a login node, or give it a longer "
                      "interval with -d.");
    if (culprit && other_work_may_be_of_job(input->cluster, input->node, culprit)) {
        wording.promise.doubt = text_label("pid %d is probably the job's own", culprit->pid);
        wording.look = "See whether the job starts it, and on which CPUs.";
    }
    return wording;
}

const struct check foreign_load_check = {
    .id = "foreign-load",
    .scope = SCOPE_JOB_ON_NODE,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .explains_waiting = true,
    .obstacle = obstacle_to_queue_times,
    .slows_ranks = true,
    .headline = "Other work takes the ranks' CPUs",
    .explains = 1 << LOSS_QUEUED,
    .is_about_time = true,
    .needs_queue = true,
    .run = run,
    .describe = describe,
};
