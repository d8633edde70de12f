/* Completes the findings of one update. */
#include "findings/complete.h"

#include <stdlib.h>

#include "remedy/fix.h"
#include "remedy/grounds.h"
#include "util/alloc.h"

struct completion {
    const struct findings *findings;
    struct check_input input; /* with the placement of the finding at hand, or NULL */
    struct map *fixes;
    const char **faults;      /* by the job's index: see struct check */
    struct grounds **grounds; /* likewise, once they are needed */
};

static const struct fix *fix_of(struct completion *work, enum check_remedy kind)
{
    const bool must_bind = kind == REMEDY_OF_BINDING;
    const struct label key = text_label("%zu %d", work->input.placement->job_index, must_bind);
    if (!map_get(work->fixes, key.text))
        map_set(work->fixes, key.text, fix_create(&work->input, must_bind));
    return map_get(work->fixes, key.text);
}

static const struct grounds *grounds_of(struct completion *work, const struct promise *promise)
{
    static const struct grounds none;
    const struct placement *placement = work->input.placement;
    if (!placement || promise->kind == PROMISE_NONE)
        return &none;
    struct grounds **grounds = &work->grounds[placement->job_index];
    if (!*grounds) {
        const char *fault = work->faults[placement->job_index];
        *grounds = alloc_zeroed(1, sizeof **grounds);
        **grounds = grounds_of_job(placement, work->input.cluster);
        (*grounds)->fault = text_label("%s", fault ? fault : "");
    }
    return *grounds;
}

/* A failed expectation is one line, with no more than what to paste. Returns the fix's cause. */
static const char *take_job_fix(struct completion *work, struct finding *finding)
{
    const struct fix *fix = fix_of(work, finding->check->remedy);
    const bool is_tested = remedy_is_change(&fix->remedy);
    struct advice *advice = &finding->advice;
    if (is_tested || !fix->is_generic || !advice->text) {
        free(advice->text);
        *advice = (struct advice){ is_tested && finding->check->topic == ABOUT_EXPECTATION
                                       ? remedy_text(&fix->remedy, NULL)
                                       : alloc_string(fix->text),
                                   fix->look, .promise = fix->promise };
    }
    finding->remedy = remedy_copy(&fix->remedy);
    return check_is_of_node(finding->check) && finding->check->remedy == REMEDY_OF_PLACEMENT
               ? fix->cause
               : "";
}

static void complete(struct completion *work, struct finding *finding)
{
    const struct wording *wording = &finding->first->wording;
    const enum check_remedy remedy = finding->check->remedy;
    struct advice *advice = &finding->advice;
    work->input.placement =
        finding->job ? placements_find(work->input.placements, finding->job) : NULL;
    *advice =
        (struct advice){ alloc_string(wording->fix), wording->look, .promise = wording->promise };
    const bool has_job_fix = work->input.placement && remedy != REMEDY_NONE &&
                             (remedy != REMEDY_IF_NO_FIX || !wording->fix);
    const char *cause = has_job_fix ? take_job_fix(work, finding) : "";
    advice->answer = gate_judge(&advice->promise, grounds_of(work, &advice->promise));
    finding->fix = gate_text(&advice->answer, &advice->promise, advice->text, advice->look);
    if (advice->answer.result == GATE_PASSED)
        finding->script = alloc_string(wording->script);
    else
        remedy_clear(&finding->remedy);
    finding->message =
        *finding->others.text
            ? alloc_printf("%s%s Likewise on %s.", wording->message, cause, finding->others.text)
            : alloc_printf("%s%s", wording->message, cause);
    finding->headline = alloc_string(wording->headline);
    finding->first = NULL;
}

void complete_findings(const struct findings *findings, const struct check_input *input,
                       struct map *fixes)
{
    const size_t jobs = input->cluster->jobs.count;
    struct completion work = { findings, *input, fixes, alloc_zeroed(jobs, sizeof *work.faults),
                               alloc_zeroed(jobs, sizeof *work.grounds) };
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i]->check->fault && findings->items[i]->job)
            work.faults[findings->items[i]->job->index] = findings->items[i]->check->fault;
    for (size_t i = 0; i < findings->count; i++)
        complete(&work, findings->items[i]);
    for (size_t j = 0; j < jobs; j++)
        free(work.grounds[j]);
    free(work.grounds);
    free(work.faults);
}
