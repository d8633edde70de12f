/* Shows how far long work has come. */
#include "cli/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "util/clock.h"

enum { FIRST_MS = 500, EVERY_MS = 200 };

void progress_show(struct progress *progress, double part)
{
    const int64_t now = clock_steady_ms();
    if (!progress->due)
        progress->due = now + FIRST_MS;
    if (now < progress->due)
        return;
    progress->due = now + EVERY_MS;
    if (isatty(STDERR_FILENO)) {
        const int cols = fprintf(stderr, "\rranktop: %s: %2.0f%%", progress->what, 100 * part);
        if (cols < progress->cols) /* the words have changed */
            fprintf(stderr, "%*s", progress->cols - cols, "");
        progress->cols = cols > progress->cols ? cols : progress->cols;
    }
}

void progress_end(struct progress *progress)
{
    if (progress->cols > 0)
        fprintf(stderr, "\r%*s\r", progress->cols, "");
    *progress = (struct progress){ .what = progress->what };
}
