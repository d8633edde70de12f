/* What a node is, as its last hello says. A text that is unknown is NULL. */
#ifndef RANKTOP_MACHINE_MACHINE_H
#define RANKTOP_MACHINE_MACHINE_H

#include "machine/devices.h"
#include "machine/library_copies.h"
#include "machine/system_info.h"
#include "machine/topo.h"
#include "util/saved.h"

struct machine {
    unsigned version;        /* counts the hellos */
    char *identity SAVED;    /* equal for two probes that see the same processes */
    char *fingerprint SAVED; /* equal for nodes with the same topology files */
    struct system_info system SAVED;
    struct devices devices SAVED;
    struct library_copies libraries; /* only `arch` asks for them, and it makes no recording */
    const struct topo *topo;         /* NULL until it is built; stays while a newer one is */
    bool lacks_topo SAVED; /* the node is connected, and its fingerprint has no tree yet */
};

void machine_set(struct machine *machine, const struct message_hello *hello);
void machine_clear(struct machine *machine); /* the version goes on */

/* Whether the identity tells a node from all others. One without a boot id does not. */
bool identity_is_unique(const char *identity);

#endif
