/* The account. */
#include "model/account.h"

#include <math.h>

#include "util/buffer.h"

const char *const account_part_ids[ACCOUNT_PARTS] = { "work",   "mpi",  "openmp", "running",
                                                      "queued", "file", "pipe",   "network",
                                                      "lock",   "gpu",  "sleep",  "other",
                                                      "unused" };

const enum account_part account_part_of_wait[WAIT_KINDS] = {
    [WAIT_FILE] = ACCOUNT_FILE,       [WAIT_PIPE_READ] = ACCOUNT_PIPE,
    [WAIT_PIPE_WRITE] = ACCOUNT_PIPE, [WAIT_NETWORK] = ACCOUNT_NETWORK,
    [WAIT_LOCK] = ACCOUNT_LOCK,       [WAIT_GPU] = ACCOUNT_GPU,
    [WAIT_TIMER] = ACCOUNT_SLEEP,     [WAIT_CHILD] = ACCOUNT_SLEEP,
    [WAIT_OTHER] = ACCOUNT_OTHER,
};

static bool is_known(const struct account *account, enum account_part part)
{
    if (part < ACCOUNT_RUNNING)
        return !account->parts[ACCOUNT_RUNNING] ||
               account_sum(account, ACCOUNT_WORK, ACCOUNT_OPENMP) > 0;
    if (part == ACCOUNT_QUEUED)
        return !account->lacks_queued || account->parts[part] > 0;
    return part == ACCOUNT_RUNNING || part >= ACCOUNT_OTHER || !account->lacks_waits ||
           account->parts[part] > 0;
}

float account_percent(const struct account *account, enum account_part part)
{
    const float total = account_total(account);
    return total > 0 && is_known(account, part) ? 100 * account->parts[part] / total : NAN;
}

void account_split_running(struct account *account)
{
    const float split = account_sum(account, ACCOUNT_WORK, ACCOUNT_OPENMP);
    if (split <= 0)
        return;
    for (enum account_part part = ACCOUNT_WORK; part < ACCOUNT_RUNNING; part++)
        account->parts[part] *= 1 + account->parts[ACCOUNT_RUNNING] / split;
    account->parts[ACCOUNT_RUNNING] = 0;
}

static const char *const words[ACCOUNT_PARTS] = { "work",
                                                  "MPI",
                                                  "OpenMP runtime",
                                                  "running (work or spinning)",
                                                  "queued for a CPU",
                                                  "files",
                                                  "pipes",
                                                  "network",
                                                  "locks",
                                                  "GPU",
                                                  "timers and children",
                                                  "other waits",
                                                  "unused" };

const char *account_part_word(enum account_part part)
{
    return words[part];
}

struct account_thirds account_thirds(const struct account *account)
{
    const float total = account_total(account),
                work = account->parts[ACCOUNT_WORK] + account->parts[ACCOUNT_RUNNING];
    enum account_part most = ACCOUNT_MPI;
    for (enum account_part part = ACCOUNT_MPI; part <= ACCOUNT_OTHER; part++)
        most = part != ACCOUNT_RUNNING && account->parts[part] > account->parts[most] ? part : most;
    const float unused = 100 * account->parts[ACCOUNT_UNUSED] / total;
    return (struct account_thirds){
        100 * work / total, fmaxf(100 - 100 * work / total - unused, 0), unused,
        100 * account->parts[ACCOUNT_RUNNING] >= total ? "busy" : "work", most
    };
}

char *account_text(const struct account *account)
{
    struct buffer text = { 0 };
    for (enum account_part part = 0; part < ACCOUNT_PARTS; part++) {
        const float percent = account_percent(account, part);
        if (percent >= 1 || (part == ACCOUNT_WORK && !isnan(percent)))
            buffer_append(&text, ", ", "%.0f%% %s", percent, words[part]);
    }
    return buffer_take(&text);
}
