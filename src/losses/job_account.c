/* A job's account. */
#include "losses/job_account.h"

#include <math.h>

float losses_sum(const float losses[LOSS_COUNT], loss_set set)
{
    float sum = 0;
    for (; set; set &= set - 1)
        sum += losses[__builtin_ctz(set)];
    return sum;
}

/* A serial program that waits for its disk is slow, however many cores are idle beside it. */
float losses_weight(const float losses[LOSS_COUNT], loss_set set)
{
    const loss_set idle = 1 << LOSS_UNUSED | 1 << LOSS_EMPTY_NODES;
    const float wanted = 100 - losses_sum(losses, idle);
    return fmaxf(losses_sum(losses, set),
                 wanted > 0 ? 100 * losses_sum(losses, set & ~idle) / wanted : 0);
}

const char *loss_words(enum loss loss)
{
    static const char *const words[LOSS_COUNT] = {
        [LOSS_STOPPED] = "processes that are stopped",
        [LOSS_QUEUED] = "waiting for a CPU",
        [LOSS_FILES] = "waiting for files",
        [LOSS_GPU] = "waiting for a GPU",
        [LOSS_BLOCKED] = "threads that sleep",
        [LOSS_MANAGER] = "a manager that waits for its workers",
        [LOSS_PIPELINE] = "waiting on pipes",
        [LOSS_THREADS] = "threads that wait for each other",
        [LOSS_LOCK] = "waiting for locks",
        [LOSS_IMBALANCE] = "waiting in MPI for other ranks",
        [LOSS_MPI] = "MPI",
        [LOSS_UNUSED] = "cores on which nothing runs",
        [LOSS_EMPTY_NODES] = "nodes on which nothing runs",
    };
    return words[loss];
}

enum loss losses_largest(const float losses[LOSS_COUNT], loss_set set)
{
    enum loss largest = LOSS_COUNT;
    for (enum loss loss = 0; loss < LOSS_COUNT; loss++)
        if (set >> loss & 1 && (largest == LOSS_COUNT || losses[loss] > losses[largest]))
            largest = loss;
    return largest;
}

bool losses_are_noted(const float losses[LOSS_COUNT], loss_set set)
{
    return set && (losses_weight(losses, 1U << losses_largest(losses, set)) >= NOTED_LOSS ||
                   losses_weight(losses, set) >= GRAVE_LOSSES / 2.0F);
}
