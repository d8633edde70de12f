/* The nodelist file of Charm++ and NAMD. */
#ifndef RANKTOP_HOSTS_CHARM_H
#define RANKTOP_HOSTS_CHARM_H

#include "hosts/hostlist.h"

/* What the qualifiers have set. The user points into the file's text, or is NULL. */
struct charm_settings {
    const char *user;
    long cpus; /* 0 if not given */
};

/* What lasts from one line to the next. Zeroed is the start of a file. */
struct charm_reader {
    struct charm_settings file, group;
    const char *group_name;
    struct map group_of; /* the first group of each host */
};

/* Whether the text has a line "host NAME". */
bool charm_is_nodelist(const char *text);
/* Read a line without its comment. The line is cut up, and must outlast the reader. */
int charm_parse(struct charm_reader *reader, struct hostlist *list, char *line, struct error *err);
void charm_clear(struct charm_reader *reader);

#endif
