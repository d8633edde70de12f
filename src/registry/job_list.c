/* Asks the scheduler plugins for a user's running jobs. */
#include "registry/job_list.h"

#include <pwd.h>
#include <unistd.h>

#include "hosts/fold.h"
#include "hosts/hostfile.h"
#include "registry/host_api.h"
#include "util/alloc.h"

struct collecting {
    struct ranktop_job_list calls; /* first, so that a plugin's pointer leads back here */
    struct ranktop_batch_job last;
    struct job_list *list;
};

/* A job that comes again adds its hosts. */
static void take_last(struct collecting *collecting)
{
    struct ranktop_batch_job *last = &collecting->last;
    struct job_list *list = collecting->list;
    struct error ignored;
    last->id[sizeof last->id - 1] = '\0';
    if (*text_clean(last->id)) {
        size_t at = 0;
        while (at < list->count && strcmp(list->items[at].id, last->id) != 0)
            at++;
        if (at == list->count)
            *ARRAY_PUSH(list->items, list->count) =
                (struct listed_job){ alloc_string(last->id),
                                     .details = host_api_take_details(&last->details) };
        if (last->hosts)
            hostfile_parse(&list->items[at].hosts, "", last->hosts, strlen(last->hosts), &ignored);
    }
    host_api_free_job(last);
    *last = (struct ranktop_batch_job){ 0 };
}

static struct ranktop_batch_job *add(struct ranktop_job_list *calls)
{
    struct collecting *collecting = (struct collecting *)calls;
    take_last(collecting);
    return &collecting->last;
}

int job_list_ask(struct job_list *list, const struct registry *registry, const char *user,
                 int timeout_ms, struct error *err)
{
    const struct passwd *self = user ? NULL : getpwuid(getuid());
    const struct label name = self ? text_label("%s", self->pw_name) : text_label("%u", getuid());
    error_set(err, "cannot list jobs: no scheduler's commands are in PATH");
    for (size_t i = 0; i < registry->count; i++) {
        const struct ranktop_scheduler *scheduler = registry->plugins[i]->scheduler;
        if (!scheduler || !scheduler->list)
            continue;
        struct collecting collecting = { .calls.add = add, .list = list };
        struct host_api api = host_api_open(timeout_ms);
        const enum ranktop_answer answer =
            scheduler->list(&api.calls, user ? user : name.text, &collecting.calls);
        take_last(&collecting);
        host_api_close(&api);
        if (answer == RANKTOP_FOUND)
            return 0;
        if (answer == RANKTOP_FAILED)
            error_set(err, "%s: %.255s", scheduler->title, collecting.calls.failure.message);
    }
    return -1;
}

void job_list_clear(struct job_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].id);
        batch_details_clear(&list->items[i].details);
        hostlist_clear(&list->items[i].hosts);
    }
    free(list->items);
    *list = (struct job_list){ 0 };
}

static const char *or_unknown(const char *text)
{
    return text ? text : "?";
}

char *job_list_line(const struct job_list *list, const struct listed_job *job)
{
    enum { MAX_NAME_COLS = 30 };
    static const char format[] = "%-*s  %-*s  %-8s %7s %7s  %s";
    size_t id_cols = strlen("JOB"), name_cols = strlen("NAME");
    for (size_t i = 0; i < list->count; i++) {
        const size_t id = strlen(list->items[i].id),
                     name = strnlen(or_unknown(list->items[i].details.name), MAX_NAME_COLS);
        id_cols = id > id_cols ? id : id_cols;
        name_cols = name > name_cols ? name : name_cols;
    }
    if (!job)
        return alloc_printf(format, (int)id_cols, "JOB", (int)name_cols, "NAME", "USER", "TIME",
                            "LIMIT", "NODES");
    const struct batch_details *details = &job->details;
    const char **names = alloc_zeroed(job->hosts.count, sizeof *names);
    for (size_t i = 0; i < job->hosts.count; i++)
        names[i] = job->hosts.hosts[i].name;
    char *nodes = fold_hosts_shortest(names, job->hosts.count);
    char *line =
        alloc_printf(format, (int)id_cols, job->id, (int)name_cols, or_unknown(details->name),
                     or_unknown(details->user),
                     details->has_elapsed ? text_duration((double)details->elapsed).text : "?",
                     details->limit ? text_duration((double)details->limit).text : "-", nodes);
    free(nodes);
    free(names);
    return line;
}
