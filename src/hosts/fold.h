/* Host names folded into ranges. */
#ifndef RANKTOP_HOSTS_FOLD_H
#define RANKTOP_HOSTS_FOLD_H

#include <stddef.h>

/* "n[01-03,07],gpu5": a list that -w, pdsh and Slurm expand to exactly these names.
 * The caller frees the result. */
char *fold_hosts(const char *const *names, size_t count);

#endif
