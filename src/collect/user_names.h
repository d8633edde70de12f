/* Looks up the names of users. Nodes have no directory service that a static probe could ask, so it
 * is done here; and in a thread, since LDAP may take seconds to answer. */
#ifndef RANKTOP_COLLECT_USER_NAMES_H
#define RANKTOP_COLLECT_USER_NAMES_H

#include "util/loop.h"

struct user_names;

/* `found` is called from the loop with "UID NAME", or with the number twice if it has no name. */
struct user_names *user_names_create(struct loop *loop,
                                     void (*found)(void *context, const char *text), void *context);
/* False if the thread is still in the C library, and so nothing was freed. */
bool user_names_destroy(struct user_names *names);
void user_names_ask(struct user_names *names, int64_t uid); /* each is looked up once */
bool user_names_busy(const struct user_names *names);

#endif
