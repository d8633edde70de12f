/* ranktop jobs */
#include "cli/commands.h"
#include "cli/plugins.h"
#include "registry/job_list.h"
#include "util/alloc.h"

int cmd_jobs(const struct options *options)
{
    struct registry *registry = plugins_load();
    AUTO_CLEAR(job_list_clear) struct job_list list = { 0 };
    struct error err;
    int status = STATUS_FINE;
    if (job_list_ask(&list, registry, (struct job_choice){ options->user, options->partition },
                     (int)options->timeout_ms, &err) < 0)
        status = complain("%s", err.text);
    else
        document_print(output_page(options), SECTIONS(&batch_jobs_section),
                       &(struct subject){ .batch_jobs = &list });
    registry_destroy(registry);
    return status;
}
