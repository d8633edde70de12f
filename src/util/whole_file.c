/* A file of results that is whole or absent. */
#include "util/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/text.h"

bool path_is_open_as(const char *path, int fd)
{
    struct stat named, own;
    return path && stat(path, &named) == 0 && fstat(fd, &own) == 0 && named.st_dev == own.st_dev &&
           named.st_ino == own.st_ino;
}

static int fail(const struct whole_file *file, struct error *err)
{
    return error_set(err, "%s: %s", file->path, strerror(errno));
}

/* To open /dev/stdout anew would wipe what has been written there. */
int whole_file_claim(struct whole_file *file, const char *path, struct error *err)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    *file = (struct whole_file){ alloc_string(path),
                                 .standard = path_is_open_as(path, STDOUT_FILENO)   ? stdout
                                             : path_is_open_as(path, STDERR_FILENO) ? stderr
                                                                                    : NULL };
    if (file->standard || (exists && !S_ISREG(status.st_mode)) || text_starts(path, "/dev/fd/") ||
        text_starts(path, "/proc/"))
        return 0;
    /* A link stays. Its target must exist for a moment to be found. */
    const bool dangles = !exists && lstat(path, &status) == 0 &&
                         close(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666)) == 0;
    char *target = realpath(path, NULL);
    if (target) {
        free(file->path);
        file->path = target;
    }
    file->temporary = alloc_printf("%s.%d.part", file->path, (int)getpid());
    file->had_earlier = exists;
    return (exists || dangles) && (access(file->path, W_OK) < 0 || unlink(file->path) < 0)
               ? fail(file, err)
               : 0;
}

FILE *whole_file_open(const struct whole_file *file, struct error *err)
{
    FILE *stream = file->standard    ? file->standard
                   : file->temporary ? fopen(file->temporary, "wxe")
                                     : fopen(file->path, "we");
    if (!stream)
        fail(file, err);
    return stream;
}

int whole_file_close(const struct whole_file *file, FILE *stream, struct error *err)
{
    const bool has_failed = fflush(stream) != 0 || ferror(stream);
    if ((!file->standard && fclose(stream) != 0) || has_failed ||
        (file->temporary && rename(file->temporary, file->path) < 0))
        return fail(file, err);
    return 0;
}

void whole_file_clear(struct whole_file *file)
{
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    *file = (struct whole_file){ 0 };
}
