/* Uses CPU time in ways that are easy to miss, until it is killed.
 * Usage: churn children|threads|headless */
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void *burn_50_ms(void *unused)
{
    struct timespec now = { 0 };
    while (now.tv_nsec < 50000000)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return unused;
}

static void *burn(void *unused)
{
    while (getpid() > 0)
        continue;
    return unused;
}

int main(int argc, char **argv)
{
    const char *way = argv[argc - 1];
    pthread_t thread;
    if (strcmp(way, "headless") == 0) {
        pthread_create(&thread, NULL, burn, NULL);
        pthread_exit(NULL);
    }
    for (;;) {
        if (strcmp(way, "threads") == 0) {
            pthread_create(&thread, NULL, burn_50_ms, NULL);
            pthread_join(thread, NULL);
        } else if (fork() == 0) {
            burn_50_ms(NULL);
            _exit(0);
        }
        wait(NULL);
    }
}
