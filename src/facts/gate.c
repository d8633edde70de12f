/* The one gate for all advice. */
#include "facts/gate.h"

#include "util/alloc.h"

#define CPU_NOISE 0.5 /* in the measured number of working CPUs */

static struct gate_answer refuse(struct label reason)
{
    return (struct gate_answer){ GATE_REFUSED, reason };
}

struct gate_answer gate_judge(const struct promise *promise, const struct grounds *grounds)
{
    if (promise->kind != PROMISE_NONE && *grounds->gap.text)
        return (struct gate_answer){ GATE_UNSEEN, grounds->gap };
    if (promise->kind == PROMISE_LESS && *grounds->fault.text)
        return refuse(grounds->fault);
    if (*promise->doubt.text)
        return refuse(promise->doubt);
    if (promise->exceeds_limit)
        return refuse(promise->limit);
    if (promise->cpus > 0 && promise->cpus < grounds->working - CPU_NOISE)
        return refuse(
            text_label("the best change found would leave %.0f of the %.0f CPUs that work",
                       promise->cpus, grounds->working));
    if (grounds->quota > 0 && promise->threads > grounds->quota + CPU_NOISE)
        return refuse(text_label("a quota limits the job to the time of %.3g CPU%s", grounds->quota,
                                 grounds->quota == 1 ? "" : "s"));
    return (struct gate_answer){ .result = GATE_PASSED };
}

char *gate_text(const struct gate_answer *answer, const struct promise *promise, const char *advice,
                const char *look)
{
    if (answer->result != GATE_PASSED)
        return alloc_printf("No advice, since %s. %s", answer->reason.text,
                            answer->result == GATE_UNSEEN
                                ? "Look again with the whole job in sight."
                            : look ? look
                                   : "'ranktop report' shows each rank's threads and CPUs.");
    return *promise->limit.text ? alloc_printf("Mind that %s. %s", promise->limit.text, advice)
                                : alloc_string(advice);
}
