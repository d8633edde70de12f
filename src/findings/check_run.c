/* Runs one check, and words what it finds. */
#include "findings/check_run.h"

#include <stdlib.h>

#include "util/alloc.h"

static char *key_of(const struct fact *fact)
{
    struct buffer key = { 0 };
    buffer_printf(&key, "%s", fact->check->id);
    for (size_t i = 0; i < fact->job_count; i++) {
        AUTO_FREE char *job = job_key(fact->jobs[i].job);
        buffer_printf(&key, "\n%s", job);
    }
    return buffer_take(&key);
}

/* A node's facts outlast a loss of its connection, so the engine asks later whether it is up. */
static const struct job *first_watched_job(const struct check_input *input, const struct fact *fact)
{
    for (size_t i = 0; i < fact->job_count; i++) {
        const struct job *job = fact->jobs[i].job;
        if (fact->check->is_event ||
            (input->node
                 ? !placements_is_other(input->placements, job)
                 : placement_is_watched(placements_find(input->placements, job), input->cluster)))
            return job;
    }
    return NULL;
}

static void name_node(struct fact *fact, const struct check_input *input)
{
    AUTO_FREE char *message = fact->wording.message;
    fact->wording.message =
        input->on_node->count > 1 && fact->job_count == 1
            ? alloc_printf("On %s, in job %s, %s", input->node->name, fact->job->name, message)
            : alloc_printf("On %s, %s", input->node->name, message);
}

/* The facts of `group` are about the same jobs. It is left empty. */
static void add_worded(struct check_input input, struct facts *group, struct facts *into)
{
    struct fact *first = group->items[0];
    first->job = first_watched_job(&input, first);
    if (first->job_count && !first->job) {
        facts_clear(group);
        return;
    }
    if (first->job)
        input.placement = placements_find(input.placements, first->job);
    if (first->job && input.accounts)
        input.account = accounts_find(input.accounts, input.placements, first->job);
    if (input.node)
        input.job = check_job_on_node(&input, first->job);
    first->wording = first->check->describe(&input, group);
    if (input.node)
        name_node(first, &input);
    *ARRAY_PUSH(into->items, into->count) = facts_join(group);
}

void check_run(const struct check *check, const struct check_input *input, struct facts *into)
{
    const struct job *job = input->placement ? input->placement->job : input->job.job; /* or NULL */
    if (check->needs_launcher && job && job->is_tasks)
        return;
    struct facts found = { 0 };
    check->run(input, &found);
    if (!found.items)
        return;
    AUTO_FREE struct facts *groups =
        alloc_zeroed(found.count, sizeof *groups); /* at their first facts */
    struct map by_key = { 0 };
    for (size_t i = 0; i < found.count; i++) {
        struct fact *fact = found.items[i];
        fact->check = check;
        if (input->node)
            index_list_add(&fact->nodes, (size_t)(input->node - input->cluster->nodes));
        if (job)
            fact_add_job(fact, job);
        fact->key = key_of(fact);
        struct facts *group = map_get(&by_key, fact->key);
        if (!group)
            map_set(&by_key, fact->key, group = &groups[i]);
        *ARRAY_PUSH(group->items, group->count) = fact;
    }
    for (size_t i = 0; i < found.count; i++)
        if (groups[i].count)
            add_worded(*input, &groups[i], into);
    map_clear(&by_key, NULL);
    free(found.items);
}
