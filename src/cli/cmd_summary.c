/* ranktop summary and ranktop diff */
#include "cli/commands.h"
#include "cli/played_run.h"
#include "util/alloc.h"

int cmd_summary(const struct options *options)
{
    struct played_run played;
    int status = played_run_open(&played, options, options->replay);
    const struct run run = played_run_of(&played);
    if (status == STATUS_FINE)
        status = output_print(options, summary_sections, &(struct subject){ .runs = &run }, status);
    return played_run_close(&played, status);
}

int cmd_diff(const struct options *options)
{
    AUTO_FREE struct played_run *played = alloc_zeroed(options->compared_count, sizeof *played);
    AUTO_FREE struct run *runs = alloc_zeroed(options->compared_count, sizeof *runs);
    int status = STATUS_FINE;
    size_t count = 0;
    for (; status == STATUS_FINE && count < options->compared_count; count++) {
        status = played_run_open(&played[count], options, options->compared[count]);
        runs[count] = played_run_of(&played[count]);
    }
    if (status == STATUS_FINE)
        document_print(output_page(options), SECTIONS(&race_section, &diff_section),
                       &(struct subject){ .runs = runs, .run_count = count });
    while (count)
        status = played_run_close(&played[--count], status);
    return status;
}
