/* Spreads the looks at blocked threads over the time between two samples. A node has so many looks
 * a second, which its threads get in turn. Where no thread blocks, the probe does not wake. */
#include "rounds.h"

#include <stdlib.h>

/* Each is a second's. A brief watch must learn in a moment what a long one has time for. */
static const struct pace {
    size_t looks, least_rounds, most_rounds;
} paces[] = { { 48, 3, 16 }, { 2000, 10, 100 } };

static struct followed {
    struct thread_waits *waits;
    int pid, tid;
} * threads;
static size_t count, room;

void rounds_clear(void)
{
    count = 0;
}

void rounds_add(struct thread_waits *waits, int pid, int tid)
{
    if (count == room)
        threads = array_resize(threads, count, room = 2 * room + 16, sizeof *threads);
    threads[count++] = (struct followed){ waits, pid, tid };
}

/* Uneven pauses keep the rounds out of step with the program. */
int64_t rounds_step(const struct wanted *wanted, int64_t now)
{
    static int64_t due;
    static size_t turn;
    static unsigned seed = 1;
    if (!count || now < due)
        return count ? due : INT64_MAX;
    const struct pace *pace = &paces[wanted->is_brief];
    size_t rounds = pace->looks / count;
    rounds = rounds < pace->least_rounds  ? pace->least_rounds
             : rounds > pace->most_rounds ? pace->most_rounds
                                          : rounds;
    for (size_t i = 0; i < count && i < pace->looks / rounds; i++) {
        const struct followed *thread = &threads[turn++ % count];
        waits_look(thread->waits, wanted, thread->pid, thread->tid);
    }
    due = now + (500 + rand_r(&seed) % 1000) / (int64_t)rounds;
    return due;
}
