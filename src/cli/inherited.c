/* The descriptors that `run` has inherited. */
#include "cli/inherited.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

void inherited_close(bool (*is_needed)(const void *context, int fd), const void *context)
{
    DIR *all = opendir("/proc/self/fd");
    if (!all)
        return;
    for (const struct dirent *entry; (entry = readdir(all));) {
        const int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd <= STDERR_FILENO || fcntl(fd, F_GETFD) != 0)
            continue;
        if (is_needed && is_needed(context, fd))
            fcntl(fd, F_SETFD, FD_CLOEXEC);
        else
            close(fd);
    }
    closedir(all);
}

void inherited_point_at_null(int fd)
{
    const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(null, fd);
    close(null);
}
