/* Follows the threads that work. Where none does, it follows those that may tell why. */
#include "stacks.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "procfs.h"

enum { FOLLOW_MS = 10000, LONG_SLEEP_MS = 2000, THREADS_PER_TURN = 4, MAX_PER_ROUND = 512 };
enum { MS_PER_TICK = 1000 / TICKS_PER_SECOND, IDLE_PERCENT = 3, PART_OF_BUSIEST = 4 };

static struct thread_stacks **all;
static size_t all_count, all_room, per_round;

void stacks_begin(void)
{
    all_count = per_round = 0;
}

/* In ms of the last interval: running, queued, or held up by a file or a full pipe. */
static int64_t active_ms(const struct tracked_thread *thread, int64_t elapsed_ms)
{
    const uint8_t *looks = thread->waits.sent.looks;
    if (thread->state == 'D' ||
        (thread->state != 'R' && (looks[WAIT_FILE] || looks[WAIT_PIPE_WRITE])))
        return elapsed_ms;
    return thread->ran < 0
               ? thread->state == 'R' ? elapsed_ms : 0
               : (thread->ran + (thread->waited > 0 ? thread->waited : 0)) * MS_PER_TICK;
}

static int own_tid(int pid, int tid)
{
    char *at = procfs_read(NULL, NULL, "proc/%d/task/%d/status", pid, tid);
    at = at ? strstr(at, "\nNSpid:") : NULL;
    if (!at)
        return tid;
    *strchrnul(at + 1, '\n') = '\0';
    at = strrchr(at, '\t');
    return at ? (int)strtol(at, NULL, 10) : tid;
}

static struct followed_thread **place_of(struct stack_state *state, int tid)
{
    struct followed_thread **vacant = NULL;
    if (tid == state->source.pid)
        return state->threads;
    for (size_t i = MAX_STACK_THREADS - 1; i > 0; i--) {
        if (state->threads[i] && state->threads[i]->stacks.tid == tid)
            return &state->threads[i];
        vacant = state->threads[i] ? vacant : &state->threads[i];
    }
    return vacant;
}

static void let_go(struct followed_thread **place)
{
    if (*place)
        thread_stacks_clear(&(*place)->stacks);
    free(*place);
    *place = NULL;
}

/* How the threads of a process have done. */
struct activity {
    int64_t most_ms, ran_ms; /* of any one, in the last interval */
    int64_t most_ticks;      /* since their start */
};

static bool is_wanted(const struct stack_state *state, const struct tracked_thread *thread,
                      struct activity activity, int64_t elapsed_ms)
{
    const int64_t active = active_ms(thread, elapsed_ms);
    const struct python *python = state->source.python.python;
    if (100 * active > IDLE_PERCENT * elapsed_ms && PART_OF_BUSIEST * active >= activity.most_ms)
        return true;
    if (100 * activity.ran_ms > IDLE_PERCENT * elapsed_ms + INT64_C(100) * MS_PER_TICK)
        return false;
    return thread->tid == state->source.pid ||
           (thread->ticks >= 2 && PART_OF_BUSIEST * thread->ticks >= activity.most_ticks) ||
           (python && python_thread(python, own_tid(state->source.pid, thread->tid), 0));
}

static void follow(struct stack_state *state, const struct tracked_thread *thread,
                   struct activity activity, int64_t elapsed_ms)
{
    struct followed_thread **place = place_of(state, thread->tid);
    const bool is_due = place && (!*place || (*place)->left_ms < FOLLOW_MS / 2) &&
                        is_wanted(state, thread, activity, elapsed_ms);
    if (is_due && !*place) {
        *place = array_resize(NULL, 0, 1, sizeof **place);
        (*place)->stacks =
            (struct thread_stacks){ &state->source, thread->tid, (int)(place - state->threads),
                                    .own_tid = own_tid(state->source.pid, thread->tid) };
    }
    if (!place || !*place)
        return;
    struct thread_stacks *stacks = &(*place)->stacks;
    (*place)->left_ms = is_due ? FOLLOW_MS + 2 * elapsed_ms : (*place)->left_ms;
    (*place)->is_there = true;
    if (thread->ran > 0)
        stacks->system_percent = (int)(100 * thread->ran_in_system / thread->ran);
    stacks->cpu = thread->cpu;
    stacks->waits_for_files = thread->waits.sent.looks[WAIT_FILE] &&
                              100 * (elapsed_ms - (thread->ran + thread->waited) * MS_PER_TICK) >
                                  IDLE_PERCENT * elapsed_ms;
    stacks->is_stopped = thread->state == 'T' || thread->state == 't';
    stacks->sleeps_long = thread->waits.asleep_ms >= LONG_SLEEP_MS;
}

void stacks_update(struct stack_state *state, const struct wanted *wanted,
                   const struct threads *threads, int64_t elapsed_ms)
{
    struct activity activity = { 0 };
    const struct tracked_thread *end = threads->items + threads->count;
    python_search(&state->source.python, state->source.code, state->source.pid);
    for (const struct tracked_thread *thread = threads->items; thread < end; thread++) {
        const int64_t active = active_ms(thread, elapsed_ms),
                      ran = thread->ran < 0 ? active : thread->ran * MS_PER_TICK;
        activity.most_ms = active > activity.most_ms ? active : activity.most_ms;
        activity.ran_ms = ran > activity.ran_ms ? ran : activity.ran_ms;
        activity.most_ticks =
            thread->ticks > activity.most_ticks ? thread->ticks : activity.most_ticks;
    }
    for (const struct tracked_thread *thread = threads->items; thread < end; thread++)
        follow(state, thread, activity, elapsed_ms);
    const size_t first = all_count;
    for (struct followed_thread **place = state->threads;
         place < state->threads + MAX_STACK_THREADS; place++) {
        if (*place && (!(*place)->is_there || ((*place)->left_ms -= elapsed_ms) <= 0))
            let_go(place);
        if (!*place)
            continue;
        (*place)->is_there = false;
        if (all_count == all_room)
            all = array_resize(all, all_count, all_room = 2 * all_room + 16, sizeof *all);
        all[all_count++] = &(*place)->stacks;
    }
    const size_t count = all_count - first,
                 per_turn = count < THREADS_PER_TURN ? count : THREADS_PER_TURN;
    per_round += per_turn;
    /* A little more than the time between two turns, so as not to keep step with the program. */
    for (size_t i = first; i < all_count; i++)
        if (!all[i]->perf.ring)
            all[i]->period_us =
                wanted->interval_ms * 1031 * (int64_t)count / (int64_t)per_turn / wanted->stacks;
}

/* The kernel wakes the probe on the CPU that a brief wait leaves idle, and by then the wait is
 * over. From another CPU it can be seen. -1 lets the probe run anywhere again. */
static void avoid_cpu(int cpu)
{
    static cpu_set_t allowed;
    static int avoided = -1;
    if (cpu == avoided || cpu >= CPU_SETSIZE ||
        (avoided < 0 && sched_getaffinity(0, sizeof allowed, &allowed) < 0))
        return;
    cpu_set_t others = allowed;
    if (cpu >= 0)
        CPU_CLR((size_t)cpu, &others);
    sched_setaffinity(0, sizeof others, &others);
    avoided = cpu;
}

int64_t stacks_step(const struct wanted *wanted, int64_t now)
{
    static int64_t due;
    static size_t turn;
    static unsigned seed = 2;
    if (!all_count)
        avoid_cpu(-1);
    if (!all_count || now < due)
        return all_count ? due : INT64_MAX;
    const struct thread_stacks *missed = NULL;
    for (size_t i = 0; i < per_round && i < MAX_PER_ROUND; i++) {
        struct thread_stacks *thread = all[turn++ % all_count];
        thread_stacks_take(thread, now);
        missed = thread_stacks_misses_waits(thread) ? thread : missed;
    }
    if (missed)
        avoid_cpu(missed->cpu);
    due = now + 1 +
          wanted->interval_ms * (500 + rand_r(&seed) % 1000) / 1000 /
              (wanted->stacks > 0 ? wanted->stacks : 1);
    return due;
}

void stacks_stop(struct stack_state *state)
{
    for (size_t i = 0; i < MAX_STACK_THREADS; i++)
        let_go(&state->threads[i]);
    python_search_clear(&state->source.python);
}
