/* Always busy. For each line that comes, it prints how long a fixed piece of work takes. */
#include <poll.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { STEPS = 40000000 };

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(void)
{
    for (char byte;;) {
        if (poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, 0) <= 0)
            continue;
        if (read(STDIN_FILENO, &byte, 1) != 1)
            return 0;
        const double start = seconds();
        double value = start;
        for (int step = 0; step < STEPS; step++)
            value = value * 0.999 + 1;
        printf("%f\n", value > 0 ? seconds() - start : 0);
        fflush(stdout);
    }
}
