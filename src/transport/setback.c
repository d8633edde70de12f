/* Decides what follows when an attempt breaks or runs out of time. */
#include <stdlib.h>

#include "transport/excuse.h"
#include "transport/openssh.h"
#include "transport/pool_state.h"
#include "transport/srun.h"
#include "util/alloc.h"
#include "util/text.h"

/* srun did not carry this node's probe. Unless told to use nothing else, try SSH. */
static void leave_step(struct pool *pool, struct target *target, const char *reason)
{
    if (pool->settings.method != METHOD_AUTO || target->phase == PHASE_HEARD) {
        attempt_fail(pool, target, RETRY_FEW, reason);
        return;
    }
    free(target->earlier);
    target->earlier = alloc_printf("srun: %s", reason);
    target->started = 0;
    attempt_hand_over(pool, target, METHOD_AUTO, target->earlier);
}

/* Whether the ssh program may get in where libssh did not. It checks the host key afresh. */
static bool is_for_openssh(const struct pool *pool, const struct target *target,
                           enum wire_fault fault)
{
    if (fault == WIRE_KEY_UNKNOWN && pool->settings.accept_new_keys)
        return true;
    return pool->settings.method == METHOD_AUTO &&
           (fault == WIRE_KEY_UNKNOWN || fault == WIRE_DENIED || fault == WIRE_UNSUPPORTED ||
            (fault == WIRE_KEY_CHANGED && target->lenient));
}

static enum retry retry_after(const struct link *link, enum wire_fault fault)
{
    if (fault == WIRE_KEY_UNKNOWN || fault == WIRE_KEY_CHANGED || fault == WIRE_KEY_REVOKED)
        return RETRY_NEVER;
    return link->heard || fault == WIRE_UNREACHABLE || fault == WIRE_DROPPED ? RETRY_ALWAYS
                                                                             : RETRY_FEW;
}

static void on_step_fault(struct pool *pool, struct target *target)
{
    /* If srun has never worked, it may merely not know the job by this id. */
    if (pool->step_worked && srun_job_is_over(buffer_text(&target->link->noise)))
        attempt_fail(pool, target, RETRY_NEVER,
                     text_label("job %s" EVENT_JOB_ENDED, pool->settings.slurm_job).text);
    else if (srun_was_cancelled(buffer_text(&target->link->noise)))
        leave_step(pool, target, "Slurm cancelled the probes' step, as it does when a job ends");
    else
        leave_step(pool, target, excuse_fault(target->link, WIRE_ENDED, target->host).text);
}

static void on_fault(struct pool *pool, struct target *target, int64_t now)
{
    const struct link *link = target->link;
    enum wire_fault fault = link->wire->fault;
    if (target->method == METHOD_OPENSSH && !link->greeted)
        fault = openssh_fault(buffer_text(&link->noise), &link->wire->reason);
    const struct error why = excuse_fault(link, fault, target->host);
    if (target->method == METHOD_LIBSSH && is_for_openssh(pool, target, fault))
        attempt_hand_over(pool, target, METHOD_OPENSSH,
                          fault == WIRE_DENIED        ? "libssh has no credentials that it accepts"
                          : fault == WIRE_UNSUPPORTED ? why.text
                                                      : "libssh cannot vouch for its host key");
    else if (fault != WIRE_DROPPED || !attempt_redial(pool, target, now))
        attempt_fail(pool, target, retry_after(link, fault), why.text);
}

/* srun passes no input on until every node has answered, so one hung node holds up the rest. */
static bool is_held_up(const struct pool *pool, const struct link *link, int64_t now)
{
    return link->labelled && link->greeted && !link->heard &&
           now - pool->last_ready > pool->settings.timeout_ms / 3;
}

void setback_check(struct pool *pool, int64_t now)
{
    bool stragglers = false;
    for (size_t i = 0; i < pool->count; i++)
        stragglers |= pool->targets[i].phase == PHASE_CONNECTING &&
                      is_held_up(pool, pool->targets[i].link, now);
    for (size_t i = 0; i < pool->count; i++) {
        struct target *target = &pool->targets[i];
        const struct link *link = target->link;
        if (!link)
            continue;
        if (link->wire->fault != WIRE_OPEN && link->labelled) {
            on_step_fault(pool, target);
        } else if (link->wire->fault != WIRE_OPEN) {
            on_fault(pool, target, now);
        } else if (stragglers && is_held_up(pool, link, now)) {
            if (target->phase == PHASE_READY)
                attempt_hand_over(pool, target, METHOD_SRUN, "another node holds up the first");
            else
                leave_step(pool, target, "the node did not start the step");
        } else if (now >= target->due) {
            const struct error why =
                excuse_silence(link, target->phase >= PHASE_READY, target->phase == PHASE_HEARD,
                               pool->settings.timeout_ms);
            target->link->hung = true;
            if (link->labelled)
                leave_step(pool, target, why.text);
            else
                attempt_fail(pool, target, RETRY_ALWAYS, why.text);
        }
    }
}
