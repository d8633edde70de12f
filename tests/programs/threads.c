/* Threads that do what their names say, until the program is killed. Its argument is a file. */
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define SEEN __attribute__((noinline, optimize("no-optimize-sibling-calls")))

static SEEN void *raise_numbers(void *unused)
{
    for (volatile double x = 1.1, y = 2.3; x > 0;)
        x = 1.1 + pow(x, y) / 1e300;
    return unused;
}

static SEEN void *idle(void *unused)
{
    pause();
    return unused;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static SEEN void compute(double end)
{
    while (now() < end)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

static SEEN void rest(void)
{
    usleep(7000);
}

/* Keeps its percent of the time at rest in the file. */
static SEEN void take_turns(int fd)
{
    for (double start = now(), rested = 0; lseek(fd, 0, SEEK_SET) == 0;) {
        compute(now() + 0.003);
        const double before = now();
        rest();
        rested += now() - before;
        dprintf(fd, "%5.1f", 100 * rested / (now() - start));
    }
}

int main(int argc, char **argv)
{
    pthread_t thread;
    puts("started");
    fflush(stdout);
    if (argc > 1)
        take_turns(open(argv[1], O_WRONLY | O_CREAT, 0600));
    for (int i = 0; i < 10; i++)
        pthread_create(&thread, NULL, i < 8 ? idle : raise_numbers, NULL);
    return pthread_join(thread, NULL);
}
