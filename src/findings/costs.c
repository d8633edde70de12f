/* Charges each loss of a job to one check. */
#include "findings/costs.h"

#include <math.h>

#include "checks/table.h"

bool check_comes_before(const struct check *check, const struct check *other)
{
    const struct check *const *first = checks;
    while (other && *first != check && *first != other)
        first++;
    return !other || *first != other;
}

/* A fact without a job, such as an idle node, is about the job that is charged with such nodes. */
static struct job_account *account_of(const struct check_input *input, const struct job *job)
{
    for (size_t j = 0; !job && j < input->accounts->count; j++)
        if (input->accounts->jobs[j].empty_nodes > 0)
            return &input->accounts->jobs[j];
    return accounts_find(input->accounts, input->placements, job);
}

/* Slow hardware explains an imbalance only where the busiest rank is. */
static void claim(struct job_account *account, const struct fact *fact)
{
    loss_set set = fact->check->explains;
    if (fact->check->slows_ranks &&
        !index_list_has(&fact->nodes, account->survey.busiest_rank.rank.node))
        set &= ~(1U << LOSS_IMBALANCE);
    for (enum loss loss = 0; loss < LOSS_COUNT; loss++)
        if (set >> loss & 1 && check_comes_before(fact->check, account->explained_by[loss]))
            account->explained_by[loss] = fact->check;
}

void costs_claim(const struct check_input *input, const struct facts *facts)
{
    EACH_POINTER (struct fact, fact, facts->items, facts->count) {
        for (size_t j = 0; fact->check->explains && (!j || j < fact->job_count); j++) {
            struct job_account *account =
                account_of(input, fact->job_count ? fact->jobs[j].job : NULL);
            if (account && !(fact->check->grading == GRADE_OF_LOSS && account->is_still))
                claim(account, fact);
        }
    }
}

void costs_release_small(const struct accounts *accounts)
{
    for (struct job_account *account = accounts->jobs; account < accounts->jobs + accounts->count;
         account++)
        for (enum loss loss = 0; loss < LOSS_COUNT; loss++)
            if (account->explained_by[loss] &&
                account->explained_by[loss]->grading == GRADE_OF_LOSS &&
                losses_weight(account->losses, 1U << loss) < NOTED_LOSS)
                account->explained_by[loss] = NULL;
}

/* Where several smaller losses come to half, the largest of them is the warning. */
struct cost cost_of(const struct check *check, const float losses[LOSS_COUNT],
                    const struct check *const explained_by[LOSS_COUNT], loss_set meant)
{
    struct cost cost = { 0 };
    for (enum loss loss = 0; loss < LOSS_COUNT; loss++)
        cost.losses |= explained_by[loss] == check ? 1U << loss : 0;
    cost.percent = check->explains ? losses_sum(losses, cost.losses) : NAN;
    cost.words = cost.losses ? loss_words(losses_largest(losses, cost.losses)) : NULL;
    const loss_set unmeant = ALL_LOSSES & ~meant;
    const bool is_grave = losses_weight(losses, cost.losses & unmeant) >= GRAVE_LOSS ||
                          (losses_weight(losses, unmeant) >= GRAVE_LOSSES &&
                           cost.losses >> losses_largest(losses, unmeant) & 1);
    cost.severity = is_grave ? SEVERITY_WARNING : SEVERITY_INFO;
    return cost;
}

/* Threads that spin would look like work too, but they never sleep. */
static bool is_free(const struct job_account *account)
{
    const struct account *threads = &account->survey.time;
    return losses_sum(account->losses, ALL_LOSSES) < NOTED_LOSS &&
           100 * account_sum(threads, ACCOUNT_PIPE, ACCOUNT_LOCK) >=
               NOTED_LOSS * account_total(threads);
}

struct cost cost_of_fact(const struct check_input *input, const struct fact *fact)
{
    const struct job_account *account = fact->check->explains ? account_of(input, fact->job) : NULL;
    const bool has_time = account && account_total(&account->recent) > 0;
    struct cost cost =
        has_time ? cost_of(fact->check, account->losses, account->explained_by, account->meant)
                 : (struct cost){ .percent = NAN, .severity = SEVERITY_INFO };
    if (fact->check->grading == GRADE_UNLESS_FREE)
        cost.severity = has_time && is_free(account) ? SEVERITY_INFO : SEVERITY_WARNING;
    return cost;
}
