/* One piece of work in a thread of its own, which gets no signals. */
#ifndef RANKTOP_UTIL_WORKER_H
#define RANKTOP_UTIL_WORKER_H

#include <pthread.h>
#include <stdbool.h>

struct worker {
    pthread_t thread;
    int done; /* a descriptor that becomes readable */
    void (*work)(void *context);
    void *context;
};

/* False if there is no thread or descriptor to be had. Otherwise worker_join() must follow. */
bool worker_start(struct worker *worker, void (*work)(void *context), void *context);
bool worker_is_done(const struct worker *worker);
void worker_join(struct worker *worker);

/* Runs long work and returns when it is done. The live view runs it in a thread and draws
 * meanwhile, so the work must change nothing that a view reads. Zeroed runs it directly. */
struct background {
    void (*run)(void *context, void (*work)(void *argument), void *argument);
    void *context;
};

void background_run(struct background background, void (*work)(void *argument), void *argument);

#endif
