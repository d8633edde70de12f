/* What a check found. */
#include "facts/fact.h"

#include <stdlib.h>

#include "util/alloc.h"

struct fact *facts_add(struct facts *facts)
{
    struct fact *fact = alloc_zeroed(1, sizeof *fact);
    fact->cpus = cpus_create();
    fact->value = NAN;
    return *ARRAY_PUSH(facts->items, facts->count) = fact;
}

struct fact *facts_only(struct facts *facts)
{
    return facts->count ? facts->items[0] : facts_add(facts);
}

static void fact_destroy(struct fact *fact)
{
    for (size_t j = 0; j < fact->job_count; j++)
        number_list_clear(&fact->jobs[j].ranks);
    free(fact->jobs);
    number_list_clear(&fact->suspects);
    index_list_clear(&fact->nodes);
    hwloc_bitmap_free(fact->cpus);
    free(fact->key);
    free(fact->wording.message);
    free(fact->wording.fix);
    free(fact->wording.headline);
    free(fact->wording.script);
    free(fact);
}

void facts_clear(struct facts *facts)
{
    for (size_t i = 0; i < facts->count; i++)
        fact_destroy(facts->items[i]);
    free(facts->items);
    *facts = (struct facts){ 0 };
}

struct fact *facts_join(struct facts *facts)
{
    struct fact *joined = facts->items[0];
    for (size_t i = 1; i < facts->count; i++) {
        struct fact *fact = facts->items[i];
        for (size_t j = 0; j < fact->job_count; j++)
            number_list_add_all(fact_add_job(joined, fact->jobs[j].job), &fact->jobs[j].ranks);
        fact_add_cpus(joined, fact->cpus);
        fact_destroy(fact);
    }
    free(facts->items);
    *facts = (struct facts){ 0 };
    return joined;
}

/* Ranks come job by job, so the search starts at the end. */
struct number_list *fact_add_job(struct fact *fact, const struct job *job)
{
    for (size_t i = fact->job_count; i-- > 0;)
        if (fact->jobs[i].job == job)
            return &fact->jobs[i].ranks;
    struct fact_job *added = ARRAY_PUSH(fact->jobs, fact->job_count);
    added->job = job;
    return &added->ranks;
}

void fact_add_rank(struct fact *fact, const struct rank *rank)
{
    number_list_add(fact_add_job(fact, rank->job), rank->number);
    if (!fact->pid)
        fact->pid = rank->process->pid;
}

void fact_add_cpus(struct fact *fact, hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_or(fact->cpus, fact->cpus, cpus);
}

size_t fact_rank_count(const struct fact *fact)
{
    size_t count = 0;
    for (size_t i = 0; i < fact->job_count; i++)
        count += fact->jobs[i].ranks.count;
    return count;
}

bool fact_has_job(const struct fact *fact, const struct job *job)
{
    for (size_t i = 0; i < fact->job_count; i++)
        if (fact->jobs[i].job == job)
            return true;
    return false;
}
