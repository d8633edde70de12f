/* One grammar for the hostfiles of all launchers and schedulers, and for -w. */
#ifndef RANKTOP_HOSTS_HOSTFILE_H
#define RANKTOP_HOSTS_HOSTFILE_H

#include "hosts/hostlist.h"

/* Add the hosts of a file; "-" is standard input. A bad line, or a word that is probably no host,
 * fails with "PATH:LINE: cause". */
int hostfile_read(struct hostlist *list, const char *path, struct error *err);
/* The same for text in memory, which errors call `origin`. */
int hostfile_parse_file(struct hostlist *list, const char *origin, const char *text, size_t len,
                        struct error *err);
/* The same for a scheduler's answer, in which every name is known to be a host. */
int hostfile_parse(struct hostlist *list, const char *origin, const char *text, size_t len,
                   struct error *err);
int hostfile_read_scheduled(struct hostlist *list, const char *path,
                            struct error *err); /* a host list's file */
/* Add the hosts of a list as a user types it: "n1,n[02-09]". */
int hostfile_parse_list(struct hostlist *list, const char *text, struct error *err);

#endif
