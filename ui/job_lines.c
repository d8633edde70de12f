/* The list of running batch jobs as a table. */
#include "ui/job_lines.h"

#include <stdlib.h>

#include "draw/region.h"
#include "hosts/fold.h"
#include "util/alloc.h"

enum { MAX_NAME_COLS = 30 };

struct row {
    const char *id, *name, *user, *time, *limit, *nodes;
};

struct widths {
    int id, name;
};

static const char *or_unknown(const char *text)
{
    return text ? text : "?";
}

/* printf() pads by bytes, and a name may be in any script. */
static char *row_text(struct row row, struct widths widths)
{
    return alloc_printf("%-*s  %s%*s  %-8s %7s %7s  %s", widths.id, row.id, row.name,
                        int_max(widths.name - text_cols(row.name), 0), "", row.user, row.time,
                        row.limit, row.nodes);
}

static char *job_text(const struct listed_job *job, struct widths widths)
{
    const struct batch_details *details = &job->details;
    const char **names = alloc_zeroed(job->hosts.count, sizeof *names);
    for (size_t i = 0; i < job->hosts.count; i++)
        names[i] = job->hosts.hosts[i].name;
    char *nodes = fold_hosts_shortest(names, job->hosts.count);
    char *line = row_text(
        (struct row){ job->id, or_unknown(details->name), or_unknown(details->user),
                      details->has_elapsed ? text_duration((double)details->elapsed).text : "?",
                      details->limit ? text_duration((double)details->limit).text : "-", nodes },
        widths);
    free(nodes);
    free(names);
    return line;
}

char **job_lines(const struct job_list *list)
{
    const struct row titles = { "JOB", "NAME", "USER", "TIME", "LIMIT", "NODES" };
    struct widths widths = { text_cols(titles.id), text_cols(titles.name) };
    for (size_t i = 0; i < list->count; i++) {
        const struct listed_job *job = &list->items[i];
        widths.id = int_max(widths.id, text_cols(job->id));
        widths.name =
            int_clamp(text_cols(or_unknown(job->details.name)), widths.name, MAX_NAME_COLS);
    }
    char **lines = alloc_zeroed(list->count + 1, sizeof *lines);
    lines[0] = row_text(titles, widths);
    for (size_t i = 0; i < list->count; i++)
        lines[i + 1] = job_text(&list->items[i], widths);
    return lines;
}
