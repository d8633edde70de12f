/* Groups runs by their layout, and lets the groups race. */
#include "sections/layouts.h"

#include <stdlib.h>
#include <string.h>

#include "facts/ending_text.h"
#include "util/alloc.h"

const char *layouts_why_left_out(const struct run *run)
{
    const struct summary *summary = run->summary;
    if (summary->verdict.state <= STATE_HUNG)
        return summary->verdict.state == STATE_FAILED ? "it failed" : "it hung";
    if (run->cluster->command_end.was_told_to_end)
        return "it was told to end";
    if (*ending_failed_step(run->cluster).text)
        return "a step of it may have failed";
    if (!summary_saw_whole_run(summary, run->cluster))
        return "it was not watched from start to end";
    if (!summary_main_job(summary) || summary_run_seconds(summary, run->cluster) <= 0)
        return "it was too brief to see its layout";
    for (size_t i = 0; i < summary->finding_count; i++)
        if (text_matches(summary->findings[i].finding.id,
                         (const char *const[]){ "foreign-load", "waiting-for-cpu", NULL }))
            return "other work took its CPUs";
    return NULL;
}

static const char *model_of(const struct cluster *cluster)
{
    const struct topo *topo = cluster->nodes->machine.topo;
    return topo && topo->cpu->short_model ? topo->cpu->short_model : "";
}

/* The CPU is named only where the runs differ in it. */
static char *layout_of(const struct run *run, bool names_cpu)
{
    const struct job_summary *job = summary_main_job(run->summary);
    struct buffer text = { 0 };
    if (!job)
        return alloc_string("not seen");
    buffer_printf(&text, "%s", job->command.text);
    if (job->is_tasks)
        buffer_printf(&text, " on %s",
                      text_count((size_t)lround(fmax(run->summary->whole.allocated /
                                                         fmax(run->summary->whole.intervals, 1),
                                                     1)),
                                 "core")
                          .text);
    else
        buffer_printf(&text, ", %s (%s): %s", text_count(job->max_ranks, "rank").text,
                      job->launcher.text, job->verdict);
    if (*job->settings)
        buffer_printf(&text, "; %s", job->settings);
    if (names_cpu)
        buffer_printf(&text, "; %s", model_of(run->cluster));
    return buffer_take(&text);
}

static int fastest_first(const void *left, const void *right)
{
    const struct layout_group *a = left, *b = right;
    if (!a->racer.count != !b->racer.count)
        return a->racer.count ? -1 : 1;
    return a->racer.mean_log != b->racer.mean_log ? COMPARE(a->racer.mean_log, b->racer.mean_log)
                                                  : COMPARE(a->runs.items[0], b->runs.items[0]);
}

static void add_run(struct layouts *layouts, const struct run *runs, size_t index, bool names_cpu)
{
    const struct run *run = &runs[index];
    AUTO_FREE char *layout = layout_of(run, names_cpu);
    size_t at = 0;
    while (at < layouts->count && strcmp(layouts->groups[at].layout, layout) != 0)
        at++;
    if (at == layouts->count)
        ARRAY_PUSH(layouts->groups, layouts->count)->layout = alloc_string(layout);
    struct layout_group *group = &layouts->groups[at];
    index_list_add(&group->runs, index);
    if (layouts_why_left_out(run))
        return;
    const double seconds = summary_run_seconds(run->summary, run->cluster),
                 total = account_total(&run->summary->account);
    layouts->timed_count += !group->racer.count;
    racer_add(&group->racer, seconds);
    account_add(&group->time, total > 0 ? (float)(seconds / total) : 0, &run->summary->account);
}

struct layouts layouts_of(const struct run *runs, size_t count)
{
    struct layouts layouts = { 0 };
    AUTO_FREE struct racer *racers = alloc_zeroed(count, sizeof *racers);
    double resolution = 0;
    bool names_cpu = false;
    for (size_t i = 0; i < count; i++) {
        names_cpu |= strcmp(model_of(runs[i].cluster), model_of(runs->cluster)) != 0;
        resolution =
            fmax(resolution,
                 runs[i].cluster->command_end.is_known ? 0 : runs[i].cluster->interval_ms / 1000.0);
    }
    for (size_t i = 0; i < count; i++)
        add_run(&layouts, runs, i, names_cpu);
    if (layouts.count > 1)
        qsort(layouts.groups, layouts.count, sizeof *layouts.groups, fastest_first);
    for (size_t i = 0; i < layouts.timed_count; i++)
        racers[i] = layouts.groups[i].racer;
    if (layouts.timed_count > 1)
        layouts.result = race_judge(racers, layouts.timed_count, resolution);
    return layouts;
}

void layouts_clear(struct layouts *layouts)
{
    for (size_t i = 0; i < layouts->count; i++) {
        free(layouts->groups[i].layout);
        index_list_clear(&layouts->groups[i].runs);
    }
    free(layouts->groups);
}
