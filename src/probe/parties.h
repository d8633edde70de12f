/* Finds who is at the other end of a thread's wait. Each search takes milliseconds. */
#ifndef RANKTOP_PROBE_PARTIES_H
#define RANKTOP_PROBE_PARTIES_H

#include <stdbool.h>
#include <stddef.h>

struct party {
    int pid;          /* or 0 */
    char address[64]; /* of a connection's other end, or empty */
};

/* Lists the processes among which a pipe's other end is looked for, the likeliest first. */
typedef const int *party_lister(size_t *count);

void parties_begin(party_lister *lister); /* an interval, which allows a few more searches */
bool parties_may_search(void);
struct party party_of_pipe(int pid, const char *pipe, bool writes); /* whether `pid` does */
struct party party_of_lock(int pid);                                /* on a file */
struct party party_of_socket(int pid, const char *socket);
/* Where the kernel does not tell a thread's call: set `file`, which has room for PATH_MAX, to the
 * only pipe or file that the process has open that way, or to "". */
void parties_guess_file(int pid, bool is_pipe, bool writes, char *file);

#endif
