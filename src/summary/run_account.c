/* A whole run's account, and what its findings have cost. */
#include "summary/run_account.h"

#include <math.h>
#include <stdlib.h>

#include "checks/table.h"
#include "findings/costs.h"

/* How much an interval has lost is exact. Its causes are those of the last few seconds. */
void run_account_add(struct account *run, struct run_losses *own, const struct job_account *account,
                     double seconds)
{
    const struct account *last = &account->last;
    const double lost =
        account_total(last) - last->parts[ACCOUNT_WORK] - last->parts[ACCOUNT_RUNNING];
    const double lately = losses_sum(account->losses, ALL_LOSSES);
    account_add(run, (float)seconds, last);
    for (enum loss loss = 0; lately > 0 && lost > 0 && loss < LOSS_COUNT; loss++) {
        const double time = lost * seconds * account->losses[loss] / lately;
        own->losses[loss] += time;
        own->meant[loss] += account->meant >> loss & 1 ? time : 0;
    }
}

static double sum_of(const struct run_losses *own, loss_set set)
{
    double sum = 0;
    for (enum loss loss = 0; loss < LOSS_COUNT; loss++)
        sum += set >> loss & 1 ? own->losses[loss] : 0;
    return sum;
}

/* The run's losses in percent, and who is charged with them. */
struct ledger {
    float losses[LOSS_COUNT];
    const struct check *explained_by[LOSS_COUNT];
    loss_set meant;
    double total; /* core seconds */
};

/* A hang or a death explains all that is lost while it lasts, and nothing before. */
static bool is_breakdown(const struct check *check)
{
    return check->ends_job || check->stops_job;
}

static void charge_breakdown(struct run_finding *own, struct ledger *ledger, double seconds)
{
    const struct episode *episode = own->episode;
    const double lasted =
        fmax((double)(episode->last - episode->first) / 1000, episode->worst->value);
    const double lost = losses_sum(ledger->losses, ALL_LOSSES);
    own->finding.cost.percent = fmin(
        fmin(100 * lasted / seconds, 100 * sum_of(own->losses, ALL_LOSSES) / ledger->total), lost);
    for (enum loss loss = 0; lost > 0 && loss < LOSS_COUNT; loss++)
        ledger->losses[loss] *= (float)(1 - own->finding.cost.percent / lost);
}

static void claim(struct ledger *ledger, const struct run_finding *own)
{
    const struct check *check = own->finding.check;
    for (enum loss loss = 0; loss < LOSS_COUNT; loss++)
        if (own->episode->losses >> loss & 1 &&
            check_comes_before(check, ledger->explained_by[loss]) &&
            (check->grading != GRADE_OF_LOSS ||
             losses_weight(ledger->losses, 1U << loss) >= NOTED_LOSS))
            ledger->explained_by[loss] = check;
}

static const struct check *last_check(void)
{
    const struct check *const *check = checks;
    while ((*check)->trigger != ON_LOSSES)
        check++;
    return *check;
}

static struct episode episode_of_rest(const struct ledger *ledger, int64_t end)
{
    struct fact fact = { .check = last_check(), .key = (char *)last_check()->id, .value = NAN };
    LOCAL_BITMAP(none);
    fact.cpus = none;
    const struct cost cost =
        cost_of(fact.check, ledger->losses, ledger->explained_by, ledger->meant);
    struct finding *finding = finding_create(&fact, &(struct check_settings){ 0 }, cost);
    finding->first = NULL;
    finding->value = cost.percent;
    finding->message =
        alloc_printf("Over the whole run, %.0f%% of the core time was lost, mostly to %s.",
                     cost.percent, cost.words);
    finding->headline = alloc_printf("Time goes to %s", cost.words);
    finding->advice =
        (struct advice){ alloc_string("The loss never lasted long enough to find its cause. "
                                      "'ranktop check' looks more closely while the job runs."),
                         .answer.result = GATE_PASSED };
    return (struct episode){ finding, .last = end };
}

static int worst_first(const void *left, const void *right)
{
    const struct run_finding *a = left, *b = right;
    const int order = finding_compare(&a->finding, &b->finding);
    return order ? order : COMPARE(a->finding.order, b->finding.order);
}

/* A script's hundred launches are graded together, and each shows its own part. */
static bool grade(struct run_finding *own, const struct ledger *ledger,
                  const struct run_losses *all)
{
    const struct check *check = own->finding.check;
    if (is_breakdown(check) || !check->explains)
        return true;
    struct cost cost = cost_of(check, ledger->losses, ledger->explained_by, ledger->meant);
    if (check->grading >= GRADE_BY_COST)
        own->finding.severity = cost.severity;
    if (cost.percent > 0)
        cost.percent *= sum_of(own->losses, cost.losses) / sum_of(all, cost.losses);
    own->finding.cost = cost;
    return cost.losses || (check->grading != GRADE_OF_LOSS && check->trigger != ON_LOSSES);
}

size_t run_account_charge(struct run_finding *findings, size_t count, const struct account *run,
                          const struct run_losses *all, struct episode *rest)
{
    struct ledger ledger = { .total = account_total(run) };
    bool has_rest = false;
    loss_set left = 0;
    for (enum loss loss = 0; ledger.total > 0 && loss < LOSS_COUNT; loss++) {
        ledger.losses[loss] = (float)(100 * all->losses[loss] / ledger.total);
        ledger.meant |= 2 * all->meant[loss] > all->losses[loss] ? 1U << loss : 0;
    }
    for (struct run_finding *own = findings; own < findings + count; own++) {
        own->finding = *own->episode->worst;
        own->finding.order = (size_t)(own - findings);
        has_rest |= own->finding.check->trigger == ON_LOSSES;
        if (is_breakdown(own->finding.check) && own->finding.check->explains && ledger.total > 0)
            charge_breakdown(own, &ledger, (double)(rest->last - rest->first) / 1000);
    }
    for (size_t i = 0; i < count; i++)
        if (!is_breakdown(findings[i].finding.check) &&
            findings[i].finding.check->trigger != ON_LOSSES)
            claim(&ledger, &findings[i]);
    for (enum loss loss = 0; loss < LOSS_COUNT; loss++)
        left |= ledger.explained_by[loss] ? 0 : 1U << loss;
    const bool is_noted = losses_are_noted(ledger.losses, left);
    for (enum loss loss = 0; is_noted && loss < LOSS_COUNT; loss++)
        ledger.explained_by[loss] = left >> loss & 1 ? last_check() : ledger.explained_by[loss];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (grade(&findings[i], &ledger, all))
            findings[kept++] = findings[i];
    if (is_noted && !has_rest) {
        *rest = episode_of_rest(&ledger, rest->last);
        findings[kept++] = (struct run_finding){ rest, all, *rest->worst };
    }
    qsort(findings, kept, sizeof *findings, worst_first);
    return kept;
}
