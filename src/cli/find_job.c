/* Finds the batch job that the user means, other than by its id. */
#include "cli/find_job.h"

#include "registry/job_list.h"
#include "ui/picker.h"
#include "util/alloc.h"
#include "util/buffer.h"

enum { OFFER_TIMEOUT_MS = 3000, MAX_IDS_COLS = 60 };

int find_job_by_name(const struct registry *registry, const struct options *options, char **id,
                     struct error *err)
{
    AUTO_CLEAR(job_list_clear) struct job_list list = { 0 };
    AUTO_CLEAR(buffer_clear) struct buffer ids = { 0 };
    struct error ignored;
    size_t count = 0;
    job_list_ask(&list, registry, (struct job_choice){ 0 }, (int)options->timeout_ms, &ignored);
    EACH_ITEM (struct listed_job, job, list.items, list.count) {
        if (job->details.name && strcmp(job->details.name, options->batch_job) == 0) {
            buffer_printf(&ids, "%s%s", count ? "," : "", job->id);
            count++;
        }
    }
    if (count == 1)
        *id = buffer_take(&ids);
    if (count > 1)
        error_set(err, "%zu running jobs are named '%s': give one of %s", count, options->batch_job,
                  text_shorten(ids.data, MAX_IDS_COLS).text);
    return count > 1 ? -1 : 0;
}

void find_own_jobs(const struct registry *registry, struct job_list *jobs)
{
    struct error ignored;
    job_list_ask(jobs, registry, (struct job_choice){ 0 }, OFFER_TIMEOUT_MS, &ignored);
}

bool find_job_by_asking(const struct job_list *jobs, const struct options *options, char **id)
{
    const int choice = picker_run(&(struct picker){
        jobs, options->ascii, options->colour != COLOUR_NEVER, !options->no_mouse });
    if (choice >= 0 && (size_t)choice < jobs->count)
        *id = alloc_string(jobs->items[choice].id);
    return choice >= 0;
}
