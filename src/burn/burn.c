/* ranktop-burn: a DAXPY loop to start under any launcher, for trying binding flags. */
#include <getopt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "config.h"

/* Two vectors of 8 MiB a thread: enough to show on which NUMA node its memory lands. */
enum { LENGTH = 1 << 20, MAX_THREADS = 8192, MAX_SECONDS = 100000000, EXIT_USAGE = 2 };

static const char usage[] =
    "Usage: ranktop-burn [--seconds S] [--threads T]\n"
    "Keep CPUs busy with a DAXPY loop. Start it under a launcher to try binding flags.\n"
    "\n"
    "  -s, --seconds S  run for S seconds (default 60)\n"
    "  -t, --threads T  keep T threads busy, each on 16 MiB (default 1)\n"
    "  -h, --help       print this help\n"
    "  -V, --version    print the version\n";

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *burn(void *deadline)
{
    /* Each thread touches its own vectors first, as a well-placed code would. */
    double *x = malloc(2 * sizeof *x * LENGTH);
    if (!x) {
        fputs("ranktop-burn: out of memory\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    double *y = x + LENGTH;
    for (size_t i = 0; i < LENGTH; i++)
        x[i] = y[i] = (double)i;
    /* Volatile, so that the compiler can neither know the factor nor drop the result. */
    volatile double factor = 0.5;
    for (size_t pass = 0; now() < *(const double *)deadline; pass++) {
        const double a = pass % 2 ? -factor : factor;
        for (size_t i = 0; i < LENGTH; i++)
            y[i] += a * x[i];
        (void)*(volatile double *)&y[pass % LENGTH];
    }
    free(x);
    return NULL;
}

static _Noreturn void refuse(const char *option, const char *wanted, int limit)
{
    fprintf(stderr, "ranktop-burn: %s takes %s to %d, not '%s'\n", option, wanted, limit, optarg);
    exit(EXIT_USAGE);
}

static void read_options(int argc, char **argv, double *seconds, long *threads)
{
    static const struct option options[] = {
        { "seconds", required_argument, NULL, 's' },
        { "threads", required_argument, NULL, 't' },
        { "help", no_argument, NULL, 'h' },
        { "version", no_argument, NULL, 'V' },
        { 0 },
    };
    char *end;
    int option;
    while ((option = getopt_long(argc, argv, "s:t:hV", options, NULL)) != -1 && option != '?') {
        if (option == 's') {
            *seconds = strtod(optarg, &end);
            if (end == optarg || *end || !(*seconds >= 0 && *seconds <= MAX_SECONDS))
                refuse("--seconds", "a number from 0", MAX_SECONDS);
        } else if (option == 't') {
            *threads = strtol(optarg, &end, 10);
            if (*end || *threads < 1 || *threads > MAX_THREADS)
                refuse("--threads", "a whole number from 1", MAX_THREADS);
        } else {
            fputs(option == 'h' ? usage : "ranktop-burn " PACKAGE_VERSION "\n", stdout);
            exit(EXIT_SUCCESS);
        }
    }
    if (option != '?' && optind == argc)
        return;
    if (option != '?')
        fprintf(stderr, "ranktop-burn: unexpected argument '%s'\n", argv[optind]);
    fputs("Try 'ranktop-burn --help'.\n", stderr);
    exit(EXIT_USAGE);
}

int main(int argc, char **argv)
{
    static pthread_t others[MAX_THREADS];
    double seconds = 60;
    long threads = 1;
    read_options(argc, argv, &seconds, &threads);

    double deadline = now() + seconds;
    for (long i = 1; i < threads; i++) {
        const int code = pthread_create(&others[i], NULL, burn, &deadline);
        if (code) {
            fprintf(stderr, "ranktop-burn: cannot start thread %ld: %s\n", i + 1, strerror(code));
            _Exit(EXIT_FAILURE);
        }
    }
    burn(&deadline);
    for (long i = 1; i < threads; i++)
        pthread_join(others[i], NULL);
    return EXIT_SUCCESS;
}
