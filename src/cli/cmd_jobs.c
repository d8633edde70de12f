/* ranktop jobs */
#include "cli/commands.h"
#include "cli/plugins.h"
#include "registry/job_list.h"
#include "report/document.h"
#include "ui/job_lines.h"

static void print_json(const struct job_list *list)
{
    json_t *jobs = json_array();
    for (const struct listed_job *job = list->items; job < list->items + list->count; job++) {
        json_t *object = document_batch_job(job->id, &job->details, 0), *nodes = json_array();
        for (size_t i = 0; i < job->hosts.count; i++)
            json_array_append_new(nodes, document_text(job->hosts.hosts[i].name));
        json_object_set_new(object, "nodes", nodes);
        json_array_append_new(jobs, object);
    }
    document_print(stdout, json_pack("{si so}", "format", DOCUMENT_FORMAT, "batch_jobs", jobs));
}

static void print_text(const struct job_list *list)
{
    if (!list->count) {
        puts("no job is running");
        return;
    }
    char **lines = job_lines(list);
    for (size_t i = 0; i <= list->count; i++) {
        puts(lines[i]);
        free(lines[i]);
    }
    free(lines);
}

int cmd_jobs(const struct options *options)
{
    struct registry *registry = plugins_load();
    struct job_list list = { 0 };
    struct error err;
    int status = STATUS_FINE;
    if (job_list_ask(&list, registry, options->user, (int)options->timeout_ms, &err) < 0)
        status = complain("%s", err.text);
    else if (options->format == FORMAT_JSON)
        print_json(&list);
    else
        print_text(&list);
    job_list_clear(&list);
    registry_destroy(registry);
    return status;
}
