/* One line of a hostfile, in any dialect. */
#ifndef RANKTOP_HOSTS_HOSTLINE_H
#define RANKTOP_HOSTS_HOSTLINE_H

#include "hosts/doubts.h"
#include "hosts/hostlist.h"

/* What lasts from one line of a file to the next. */
struct hostline_reader {
    struct hostlist *list;
    size_t names;          /* read so far, repeats included */
    size_t ranged;         /* how many hosts came out of ranges */
    struct doubts *doubts; /* is told of each name; NULL where all are known to be hosts */
};

/* Add the hosts of a line without its comment. The line is cut up on the way. */
int hostline_parse(struct hostline_reader *reader, char *line, struct error *err);

#endif
