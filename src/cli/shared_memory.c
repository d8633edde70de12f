/* The front end's shared memory. */
#include "cli/shared_memory.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/text.h"

enum { MAX_ENTRIES = 10000, MAX_OPEN_FOLDERS = 8 }; /* the command's start must not wait long */

int64_t shared_memory_total(void)
{
    FILE *file = fopen("/proc/meminfo", "re");
    int64_t kib = 0;
    for (char line[128]; file && fgets(line, sizeof line, file);)
        if (text_starts(line, "Shmem:"))
            kib = strtoll(line + strlen("Shmem:"), NULL, 10);
    if (file)
        fclose(file);
    return kib * 1024;
}

static int64_t own_bytes; /* nftw() passes no context */
static int entries;

static int add_if_own(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)path, (void)place;
    if (kind == FTW_F && status->st_uid == getuid())
        own_bytes += (int64_t)status->st_blocks * 512;
    return ++entries >= MAX_ENTRIES;
}

int64_t shared_memory_own(void)
{
    own_bytes = entries = 0;
    nftw("/dev/shm", add_if_own, MAX_OPEN_FOLDERS, FTW_PHYS | FTW_MOUNT);
    return own_bytes;
}
