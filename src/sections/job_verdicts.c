/* Section: a verdict on each of several batch jobs. */

#include "sections/batch_job_table.h"
#include "sections/section.h"
#include "util/alloc.h"

static json_t *data(const struct subject *subject)
{
    json_t *jobs = json_array();
    EACH_ITEM (struct job_result, result, subject->job_results, subject->batch_jobs->count) {
        json_t *object = batch_job_data(result->job), *not_checked = json_array();
        for (size_t i = 0; checks[i]; i++)
            if (result->not_checked[i])
                json_array_append_new(not_checked, json_pack("{ss ss}", "id", checks[i]->id,
                                                             "reason", result->not_checked[i]));
        json_object_set_new(object, "verdict",
                            json_pack("{ss so ss? so}", "state", verdict_state_names[result->state],
                                      "message", data_text(result->message), "finding",
                                      result->finding, "not_checked", not_checked));
        json_object_set_new(object, "account", data_account(&result->account));
        json_array_append_new(jobs, object);
    }
    return json_pack("{so}", "batch_jobs", jobs);
}

static void show_counts(struct page *page, const struct subject *subject)
{
    size_t counts[STATE_OK + 1] = { 0 };
    struct buffer text = { 0 };
    EACH_ITEM (struct job_result, result, subject->job_results, subject->batch_jobs->count)
        counts[result->state]++;
    for (enum verdict_state state = 0; state <= STATE_OK; state++)
        if (counts[state])
            buffer_append(&text, ", ", "%zu %s", counts[state], verdict_state_names[state]);
    AUTO_FREE char *states = buffer_take(&text);
    page_sentence(page, 0, STYLE_BOLD,
                  *states ? alloc_printf("%s: %s.",
                                         text_count(subject->batch_jobs->count, "job").text, states)
                          : alloc_string("UNKNOWN: No job is running."));
}

static void show_result(struct page *page, const struct job_result *result)
{
    const struct listed_job *job = result->job;
    const float cores = account_total(&result->account);
    struct buffer line = { 0 };
    buffer_printf(&line, "%s: job %s",
                  verdict_word(&(struct job_verdict){ .state = result->state }).text, job->id);
    if (job->details.name)
        buffer_printf(&line, " (%s)", job->details.name);
    if (job->details.user)
        buffer_printf(&line, " of %s", job->details.user);
    buffer_printf(&line, " on %s", text_count(job->hosts.count, "node").text);
    if (result->state < STATE_UNKNOWN && cores > 0)
        buffer_printf(&line, " loses %.1f of %s", result->lost_cores,
                      text_count((size_t)lroundf(cores), "core").text);
    page_sentence(page, 0, page_verdict_style(result->state), buffer_take(&line));
    page_line(page, 2, "%s", result->message);
}

static void show(struct page *page, const struct subject *subject)
{
    show_counts(page, subject);
    EACH_ITEM (struct job_result, result, subject->job_results, subject->batch_jobs->count)
        show_result(page, result);
}

const struct section job_verdicts_section = { data, show };
