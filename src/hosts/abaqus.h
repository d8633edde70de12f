/* The mp_host_list of an Abaqus environment file. */
#ifndef RANKTOP_HOSTS_ABAQUS_H
#define RANKTOP_HOSTS_ABAQUS_H

#include "hosts/hostlist.h"

/* Whether a line of the text starts with mp_host_list. */
bool abaqus_has_list(const char *text);
/* Add the hosts of the last list in such a text. A failure puts its line's number in *line. */
int abaqus_parse(struct hostlist *list, const char *text, size_t *line, struct error *err);

#endif
