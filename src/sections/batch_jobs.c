/* Section: the running batch jobs. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "hosts/fold.h"
#include "sections/batch_job_table.h"
#include "sections/section.h"
#include "util/alloc.h"

void batch_job_columns(struct column columns[BATCH_JOB_COLUMNS], const struct job_list *list)
{
    static const struct column least[BATCH_JOB_COLUMNS] = {
        { "JOB", .cols = 3, .most_cols = INT_MAX, .left = true },
        { "NAME", .cols = 4, .most_cols = 30, .gap = 2, .left = true },
        { "USER", .cols = 8, .gap = 2, .left = true },
        { "TIME", .cols = 7, .gap = 1 },
        { "LIMIT", .cols = 7, .gap = 1 },
        { "NODES", .cols = 5, .gap = 2, .left = true, .stretch = 1 },
    };
    memcpy(columns, least, sizeof least);
    EACH_ITEM (struct listed_job, job, list->items, list->count)
        columns_widen(columns, 2,
                      (struct value[]){ value_text(job->id), value_text(job->details.name) });
}

void batch_job_row_fill(struct batch_job_row *row, const struct listed_job *job)
{
    const struct batch_details *details = &job->details;
    AUTO_FREE const char **names = alloc_zeroed(job->hosts.count, sizeof *names);
    for (size_t i = 0; i < job->hosts.count; i++)
        names[i] = job->hosts.hosts[i].name;
    char *nodes = fold_hosts_shortest(names, job->hosts.count);
    *row = (struct batch_job_row){
        { value_text(job->id), value_text(details->name), value_text(details->user),
          value_text(details->has_elapsed ? row->time.text : NULL),
          value_text(details->limit ? row->limit.text : "-"), value_text(nodes) },
        text_duration((double)details->elapsed),
        text_duration((double)details->limit),
        nodes
    };
}

json_t *batch_job_data(const struct listed_job *job)
{
    json_t *object = data_batch_job(job->id, &job->details, 0), *nodes = json_array();
    for (size_t i = 0; i < job->hosts.count; i++)
        json_array_append_new(nodes, data_text(job->hosts.hosts[i].name));
    json_object_set_new(object, "nodes", nodes);
    return object;
}

static json_t *data(const struct subject *subject)
{
    json_t *jobs = json_array();
    EACH_ITEM (struct listed_job, job, subject->batch_jobs->items, subject->batch_jobs->count)
        json_array_append_new(jobs, batch_job_data(job));
    return json_pack("{so}", "batch_jobs", jobs);
}

static void show(struct page *page, const struct subject *subject)
{
    const struct job_list *list = subject->batch_jobs;
    struct column columns[BATCH_JOB_COLUMNS];
    batch_job_columns(columns, list);
    page_table(page, columns, BATCH_JOB_COLUMNS);
    if (list->count)
        page_titles(page);
    else
        page_line(page, 0, "no job is running");
    for (size_t i = 0; i < list->count; i++) {
        struct batch_job_row row;
        batch_job_row_fill(&row, &list->items[i]);
        page_row(page, row.values);
        free(row.nodes);
    }
}

const struct section batch_jobs_section = { data, show };
