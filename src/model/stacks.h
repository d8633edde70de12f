/* Where a process's working threads have lately been. */
#ifndef RANKTOP_MODEL_STACKS_H
#define RANKTOP_MODEL_STACKS_H

#include "protocol/message.h"
#include "util/saved.h"
#include "util/text.h"

enum { MAX_STACKS = 256 }; /* of one process */

struct stack {
    char *frames SAVED_BY(archive_lines); /* outermost first, each followed by a newline */
    char *call,
        *file SAVED_BY(archive_known_text);      /* what the thread sleeps in, and on; or empty */
    char *place SAVED_BY(archive_known_text);    /* "solver.c:12", or empty */
    char *places SAVED_BY(archive_lines);        /* likewise of each frame, as lines; or empty */
    uint32_t threads[2] SAVED_IN(0, UINT32_MAX); /* see stack_threads() */
    double ms SAVED_IN(0, MOST_REAL);
    int64_t seen SAVED_IN(0, MOST_TIME); /* on the clock of its list */
};

struct thread_total {
    double ms SAVED_IN(0, MOST_REAL);
};

/* The clock runs only while stacks come. Zeroed is empty. */
struct stacks {
    struct stack *items SAVED_LIST(count, MAX_STACKS);
    size_t count;
    struct thread_total *totals SAVED_LIST(total_count, MAX_STACK_THREADS); /* by thread */
    size_t total_count;
    enum python_failure python_failure SAVED_IN(0, PYTHON_FAILURES - 1);
    int64_t clock SAVED_IN(0, MOST_TIME);
    int64_t last_progress SAVED_IN(0, MOST_TIME); /* on that clock */
};

/* For how long a job must get nowhere before it is said to hang: 30 s, but less in tests. */
int64_t stacks_hang_ms(void);
int64_t stacks_window_ms(void); /* for which stacks are kept */

/* Stacks fade, and go once they are older than `window_ms`. With 0, all are kept as they are. */
void stacks_add(struct stacks *stacks, const struct message_stack *frames, int64_t window_ms);
void stacks_clear(struct stacks *stacks);
void stack_clear(struct stack *stack);
bool stack_has_frames(const struct stack *stack); /* of the form above, and not too many */
bool stack_is_in_mpi(const struct stack *stack);
bool stack_says_nothing(const struct stack *stack); /* the thread runs, and could not be unwound */
uint64_t stack_threads(const struct stack *stack);  /* a bit for each that was there */
/* Make `file`, which is owned, stand for another too: a folder with a star is several in it. */
void stack_merge_file(char **file, const char *other);
/* Whether it has been in several MPI calls since `last_progress`. */
bool stacks_show_progress(const struct stacks *stacks);
/* Where it has mostly been since `last_progress`, or NULL. */
const struct stack *stacks_since_progress(const struct stacks *stacks);
/* The heaviest of the stacks that fit. NULL if most of their time is at no known place. */
const struct stack *stacks_most(const struct stacks *stacks,
                                bool (*fits)(const struct stack *stack));

#endif
