/* What a process's threads have lately waited for: the file, or who is at the other end. */
#ifndef RANKTOP_MODEL_WAIT_PARTY_H
#define RANKTOP_MODEL_WAIT_PARTY_H

#include "protocol/message.h"
#include "util/saved.h"

enum { MOST_LEAD = 8 };

/* Texts are empty where they are not known. */
struct wait_party {
    enum wait_kind kind SAVED_IN(0, WAIT_KINDS - 1);
    char *call, *file SAVED_BY(archive_known_text); /* the second is a path, or a network address */
    int lead SAVED_IN(0, MOST_LEAD); /* how much more often `call` was seen than others */
    uint32_t files_seen SAVED_IN(0, UINT32_MAX); /* a bit for each, by a hash */
    bool is_folder SAVED;                        /* `file` is where several files were waited for */
    int other SAVED_IN(0,
                       INT_MAX); /* the process at the pipe's other end, or with the lock; or 0 */
    char *other_name SAVED_BY(archive_known_text);
};

/* One of each kind. Zeroed is empty. */
struct wait_parties {
    struct wait_party *items SAVED_LIST(count, WAIT_KINDS);
    size_t count;
};

void wait_parties_add(struct wait_parties *parties, const struct message_wait *wait);
const struct wait_party *wait_parties_find(const struct wait_parties *parties,
                                           enum wait_kind kind); /* or NULL */
void wait_parties_clear(struct wait_parties *parties);

#endif
