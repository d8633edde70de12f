/* Asks the scheduler plugins for a user's running jobs. */
#include "registry/job_list.h"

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

int job_list_ask(struct job_list *list, const struct registry *registry, struct job_choice choice,
                 int timeout_ms, struct error *err)
{
    const char *chosen = choice.partition ? choice.partition : choice.user;
    error_set(err, "cannot list jobs: %s commands are in PATH",
              choice.partition ? "none of Slurm's" : "no scheduler's");
    for (size_t i = 0; i < registry->count; i++) {
        const struct ranktop_scheduler *scheduler = registry->plugins[i]->scheduler;
        if (!scheduler || !(choice.partition ? scheduler->list_partition : scheduler->list))
            continue;
        struct collecting collecting = { .calls.add = add, .list = list };
        struct host_api api = host_api_open(timeout_ms);
        const enum ranktop_answer answer =
            (choice.partition ? scheduler->list_partition : scheduler->list)(
                &api.calls, chosen ? chosen : host_api_own_user().text, &collecting.calls);
        take_last(&collecting);
        host_api_close(&api);
        list->scheduler = alloc_string(registry->plugins[i]->name);
        if (answer == RANKTOP_FOUND)
            return 0;
        job_list_clear(list);
        if (answer == RANKTOP_FAILED)
            error_set(err, "%s: %.255s", scheduler->title, collecting.calls.failure.message);
    }
    return -1;
}

bool job_list_is_of_slurm(const struct job_list *list)
{
    return list->scheduler && strcmp(list->scheduler, "slurm") == 0;
}

void job_list_clear(struct job_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].id);
        batch_details_clear(&list->items[i].details);
        hostlist_clear(&list->items[i].hosts);
    }
    free(list->items);
    free(list->scheduler);
    *list = (struct job_list){ 0 };
}
