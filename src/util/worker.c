/* One piece of work in a thread of its own. */
#include "util/worker.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

static void *run(void *context)
{
    const struct worker *worker = context;
    worker->work(worker->context);
    eventfd_write(worker->done, 1);
    return NULL;
}

bool worker_start(struct worker *worker, void (*work)(void *context), void *context)
{
    *worker = (struct worker){ .done = eventfd(0, EFD_CLOEXEC), .work = work, .context = context };
    if (worker->done < 0)
        return false;
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV); /* so that a crash still gives the terminal back */
    sigdelset(&all, SIGBUS);
    sigdelset(&all, SIGFPE);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool has_started = pthread_create(&worker->thread, NULL, run, worker) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!has_started)
        close(worker->done);
    return has_started;
}

bool worker_is_done(const struct worker *worker)
{
    return poll(&(struct pollfd){ worker->done, POLLIN, 0 }, 1, 0) > 0;
}

void worker_join(struct worker *worker)
{
    pthread_join(worker->thread, NULL);
    close(worker->done);
}

void background_run(struct background background, void (*work)(void *argument), void *argument)
{
    if (background.run)
        background.run(background.context, work, argument);
    else
        work(argument);
}
