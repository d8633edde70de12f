/* A file of results that is whole or absent: it is written under another name, and then renamed. */
#ifndef RANKTOP_UTIL_WHOLE_FILE_H
#define RANKTOP_UTIL_WHOLE_FILE_H

#include <stdbool.h>
#include <stdio.h>

#include "util/error.h"

/* Zeroed is none. */
struct whole_file {
    char *path;
    /* NULL for a pipe, a device or an open descriptor, which is written as it is. */
    char *temporary;
    FILE *standard; /* stdout or stderr, if the path names that; else NULL */
    bool had_earlier;
};

/* Remove an earlier file, so that it cannot pass for this one. whole_file_clear() must follow. */
int whole_file_claim(struct whole_file *file, const char *path, struct error *err);
FILE *whole_file_open(const struct whole_file *file, struct error *err); /* or NULL */
int whole_file_close(const struct whole_file *file, FILE *stream, struct error *err);
/* Clearing also removes what was left half written, here or by a child process. */
void whole_file_clear(struct whole_file *file);

/* Whether a path names the file that is open as `fd`. The path may be NULL. */
bool path_is_open_as(const char *path, int fd);

#endif
