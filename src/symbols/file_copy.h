/* Copies a program or library into memory, in a thread: its file system may be the one that the job
 * hangs on. */
#ifndef RANKTOP_SYMBOLS_FILE_COPY_H
#define RANKTOP_SYMBOLS_FILE_COPY_H

#include <stdbool.h>

struct file_copy;

/* Waits for as long as the copying gets on. NULL without libdw. */
struct file_copy *file_copy_start(const char *path, const char *id);
bool file_copy_is_done(const struct file_copy *copy);
/* End a copy. Returns its descriptor; or -1 if it is not done, or no file there has that id. */
int file_copy_finish(struct file_copy *copy);

#endif
