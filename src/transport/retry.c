/* Decides what follows when an attempt breaks or runs out of time. */
#include <stdlib.h>

#include "transport/failure_text.h"
#include "transport/pool_state.h"
#include "transport/srun/srun.h"
#include "transport/ssh/openssh.h"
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
static bool is_for_openssh(const struct pool *pool, const struct target *target, enum cause cause)
{
    if (cause == CAUSE_KEY_UNKNOWN && pool->settings.accept_new_keys)
        return true;
    return pool->settings.method == METHOD_AUTO &&
           (cause == CAUSE_KEY_UNKNOWN || cause == CAUSE_DENIED || cause == CAUSE_UNSUPPORTED ||
            (cause == CAUSE_KEY_CHANGED && target->lenient));
}

static enum retry retry_after(const struct demux *demux, enum cause cause)
{
    if (cause == CAUSE_KEY_UNKNOWN || cause == CAUSE_KEY_CHANGED || cause == CAUSE_KEY_REVOKED)
        return RETRY_NEVER;
    return demux->got_message || cause == CAUSE_UNREACHABLE || cause == CAUSE_DROPPED ? RETRY_ALWAYS
                                                                                      : RETRY_FEW;
}

static void on_step_fault(struct pool *pool, struct target *target)
{
    /* If srun has never worked, it may merely not know the job by this id. */
    if (pool->step_worked && srun_job_is_over(buffer_text(&target->demux->other_output)))
        attempt_fail(pool, target, RETRY_NEVER,
                     text_label("job %s" EVENT_JOB_ENDED, pool->settings.slurm_job).text);
    else if (srun_was_cancelled(buffer_text(&target->demux->other_output)))
        leave_step(pool, target, "Slurm cancelled the probes' step, as it does when a job ends");
    else
        leave_step(pool, target, excuse_fault(target->demux, CAUSE_ENDED, target->host).text);
}

static void on_fault(struct pool *pool, struct target *target, int64_t now)
{
    const struct demux *demux = target->demux;
    enum cause cause = demux->stream->cause;
    if (target->method == METHOD_OPENSSH && !demux->sent_payload)
        cause = openssh_cause(buffer_text(&demux->other_output), &demux->stream->reason);
    const struct error why = excuse_fault(demux, cause, target->host);
    if (target->method == METHOD_LIBSSH && is_for_openssh(pool, target, cause))
        attempt_hand_over(pool, target, METHOD_OPENSSH,
                          cause == CAUSE_DENIED        ? "libssh has no credentials that it accepts"
                          : cause == CAUSE_UNSUPPORTED ? why.text
                                                       : "libssh cannot vouch for its host key");
    else if (cause != CAUSE_DROPPED || !attempt_redial(pool, target, now))
        attempt_fail(pool, target, retry_after(demux, cause), why.text);
}

/* srun passes no input on until every node has answered, so one hung node holds up the rest. */
static bool is_held_up(const struct pool *pool, const struct demux *demux, int64_t now)
{
    return demux->labelled && demux->sent_payload && !demux->got_message &&
           now - pool->last_ready > pool->settings.timeout_ms / 3;
}

void setback_check(struct pool *pool, int64_t now)
{
    bool stragglers = false;
    for (size_t i = 0; i < pool->count; i++)
        stragglers |= pool->targets[i].phase == PHASE_CONNECTING &&
                      is_held_up(pool, pool->targets[i].demux, now);
    for (size_t i = 0; i < pool->count; i++) {
        struct target *target = &pool->targets[i];
        const struct demux *demux = target->demux;
        if (!demux)
            continue;
        if (demux->stream->cause != CAUSE_NONE && demux->labelled) {
            on_step_fault(pool, target);
        } else if (demux->stream->cause != CAUSE_NONE) {
            on_fault(pool, target, now);
        } else if (stragglers && is_held_up(pool, demux, now)) {
            if (target->phase == PHASE_READY)
                attempt_hand_over(pool, target, METHOD_SRUN, "another node holds up the first");
            else
                leave_step(pool, target, "the node did not start the step");
        } else if (now >= target->due) {
            const struct error why =
                excuse_silence(demux, target->phase >= PHASE_READY, target->phase == PHASE_HEARD,
                               pool->settings.timeout_ms);
            target->demux->hung = true;
            if (demux->labelled)
                leave_step(pool, target, why.text);
            else
                attempt_fail(pool, target, RETRY_ALWAYS, why.text);
        }
    }
}
