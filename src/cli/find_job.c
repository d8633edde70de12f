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
    job_list_ask(&list, registry, NULL, (int)options->timeout_ms, &ignored);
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

bool find_job_by_asking(const struct registry *registry, const struct options *options, char **id)
{
    AUTO_CLEAR(job_list_clear) struct job_list list = { 0 };
    struct error ignored;
    job_list_ask(&list, registry, NULL, OFFER_TIMEOUT_MS, &ignored);
    const int choice =
        list.count
            ? picker_run(&(struct picker){ &list, options->ascii, options->colour != COLOUR_NEVER,
                                           !options->no_mouse })
            : 0;
    if (choice >= 0 && (size_t)choice < list.count)
        *id = alloc_string(list.items[choice].id);
    return choice >= 0;
}
