/* Reads how fast a few of the busy PUs run, going round them from sample to sample.
 *
 * On x86 from Linux 4.13 to 5.18, each read interrupts that PU twice, and sleeps for 10 ms. Later
 * kernels answer from what the timer tick has noted. */
#include "clock_speed.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "load.h"
#include "out.h"
#include "procfs.h"
#include "rows.h"
#include "util.h"

enum { CHEAP_READS = 8, FIRST_READS = 4, COSTLY_READS = 1, STRIDE = 37 };

static char *path_start, *path_end;
static int reads, later_reads;

void clock_speed_set(const char *pattern)
{
    struct utsname system;
    uname(&system);
    char *rest;
    const long major = strtol(system.release, &rest, 10), minor = strtol(rest + 1, NULL, 10);
    const bool is_cheap = major > 5 || (major == 5 && minor >= 19);
    reads = is_cheap ? CHEAP_READS : FIRST_READS;
    later_reads = is_cheap ? CHEAP_READS : COSTLY_READS;
    free(path_start);
    path_end = path_start = string_copy(pattern);
    strsep(&path_end, "%");
}

void clock_speed_send(void)
{
    static size_t turn;
    size_t count = 0;
    int *busy = path_end ? load_busy_pus(&count) : NULL;
    const size_t wanted = count < (size_t)reads ? count : (size_t)reads;
    if (count) {
        for (size_t i = 0; i < wanted; i++) {
            const char *text = procfs_read(NULL, NULL, "%s%d%s", path_start,
                                           busy[(turn + i * count / wanted) % count], path_end);
            if (!text)
                break;
            ROWS_ADD(strtol(text, NULL, 10));
        }
        rows_send("clock");
        turn += STRIDE;
        reads = later_reads;
    }
    free(busy);
}
