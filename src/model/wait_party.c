/* What a process's threads have lately waited for. */
#include "model/wait_party.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/hash.h"

enum { MANY_FILES = 4 }; /* a database has its file, its journal and their folder */

const struct wait_party *wait_parties_find(const struct wait_parties *parties, enum wait_kind kind)
{
    EACH_ITEM (struct wait_party, party, parties->items, parties->count)
        if (party->kind == kind)
            return party;
    return NULL;
}

/* The length of the folder that the party's file and another share, or 0 if that says nothing. A
 * folder of one or two names, such as /home/ann, is shared by chance unless both are right in it.
 */
static size_t shared_folder(const struct wait_party *party, const char *file)
{
    size_t length = 0, names = 0;
    for (size_t i = 0; file[i] && (party->file[i] == file[i] ||
                                   (party->is_folder && !party->file[i] && file[i] == '/'));
         i++) {
        if (i && file[i] == '/') {
            length = i;
            names++;
        }
        if (!party->file[i])
            break;
    }
    return length && (names > 2 || !strchr(file + length + 1, '/')) ? length : 0;
}

void wait_parties_add(struct wait_parties *parties, const struct message_wait *wait)
{
    struct wait_party *party = (struct wait_party *)wait_parties_find(parties, wait->kind);
    const bool is_same_call = party && strcmp(party->call, wait->call) == 0;
    if (party && !is_same_call && party->lead && wait->kind == WAIT_FILE && !wait->has_lasted) {
        party->lead--;
        return;
    }
    const size_t folder = party && wait->kind == WAIT_FILE && !wait->has_lasted &&
                                  __builtin_popcount(party->files_seen) >= MANY_FILES &&
                                  (party->is_folder || strcmp(party->file, wait->file) != 0)
                              ? shared_folder(party, wait->file)
                              : 0;
    if (!party)
        party = ARRAY_PUSH(parties->items, parties->count);
    party->lead = is_same_call ? party->lead + (party->lead < MOST_LEAD) : 1;
    uint64_t hash = 0;
    for (const char *at = wait->file; *at; at++)
        hash = hash_add(hash, (unsigned char)*at);
    party->files_seen |= 1U << hash % 32;
    party->kind = wait->kind;
    party->other = wait->other;
    party->is_folder = folder;
    alloc_replace(&party->call, wait->call);
    alloc_replace(&party->file, wait->file);
    alloc_replace(&party->other_name, wait->other_name);
    if (folder)
        party->file[folder] = '\0';
}

void wait_parties_clear(struct wait_parties *parties)
{
    EACH_ITEM (struct wait_party, party, parties->items, parties->count) {
        free(party->call);
        free(party->file);
        free(party->other_name);
    }
    free(parties->items);
}
