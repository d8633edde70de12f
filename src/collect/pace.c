/* Chooses the interval from what one sample of every node costs. That cost does not depend on the
 * interval, and can be measured while behind. All of the last few windows must agree, so that the
 * start of a job, or a Ctrl-Z, changes nothing. */
#include "collect/pace.h"

#include <math.h>

#include "protocol/event.h"

enum { MIN_WINDOW_MS = 900 };
/* Percent of the time. */
enum { MOST_CPU = 47, MOST_BUSY = 90, AIM = 85, SHORTEN_BELOW = 60 };

static int interval_for(const struct pace *pace, double needed_ms)
{
    const double multiple = fmax(ceil(needed_ms * 100 / AIM / pace->wanted_ms), 1);
    return (int)fmin(multiple * pace->wanted_ms, MAX_INTERVAL_MS);
}

int pace_update(struct pace *pace, struct pace_reading now, size_t nodes, int interval_ms)
{
    const struct pace_reading then = pace->last;
    if (then.is_connecting && !now.is_connecting) { /* the start says little of the rest */
        *pace = (struct pace){ pace->wanted_ms, pace->was_asked_for, .last = now };
        return pace->wanted_ms;
    }
    pace->last.is_connecting |= now.is_connecting;
    if (now.ms - then.ms < MIN_WINDOW_MS || now.samples == then.samples)
        return interval_ms;
    const double cpu = pace->was_asked_for || now.is_connecting
                           ? 0
                           : (double)(now.cpu_ms - then.cpu_ms) * 100 / MOST_CPU;
    const double busy = (double)(now.busy_ms - then.busy_ms) * 100 / MOST_BUSY;
    pace->needed_ms[pace->windows++ % PACE_WINDOWS] =
        fmax(cpu, busy) * (double)nodes / (double)(now.samples - then.samples);
    pace->last = now;
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < PACE_WINDOWS; i++) {
        least = fmin(least, pace->needed_ms[i]);
        most = fmax(most, pace->needed_ms[i]);
    }
    if (least > interval_ms)
        return interval_for(pace, least);
    const bool has_room = 100 * most < SHORTEN_BELOW * (double)interval_ms;
    return has_room ? interval_for(pace, most) : interval_ms;
}
