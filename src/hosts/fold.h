/* Host names folded into ranges. */
#ifndef RANKTOP_HOSTS_FOLD_H
#define RANKTOP_HOSTS_FOLD_H

#include <stddef.h>

/* "n[01-03,07],gpu5": a list that -w, pdsh and Slurm expand to exactly these names.
 * The caller frees the result. */
char *fold_hosts(const char *const *names, size_t count);
/* For people to read: also folds a number inside a name, as in "n[01-16].example.org". -w and pdsh
 * expand that, but Slurm 22.05 does not. */
char *fold_hosts_shortest(const char *const *names, size_t count);

#endif
