/* The descriptors that `run` has inherited. They are the command's: once it closes one, the other
 * end must see that, and a lock must be free. So no process of ours keeps them. */
#ifndef RANKTOP_CLI_INHERITED_H
#define RANKTOP_CLI_INHERITED_H

#include <stdbool.h>

/* Close each descriptor above 2 that exec would pass on, which none of our own is. One for which
 * `is_needed` holds only stops being passed on. That may be NULL. */
void inherited_close(bool (*is_needed)(const void *context, int fd), const void *context);
void inherited_point_at_null(int fd);

#endif
