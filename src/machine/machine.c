/* What a node is, as its last hello says. */
#include "machine/machine.h"

#include <stdlib.h>

#include "util/alloc.h"

void machine_set(struct machine *machine, const struct message_hello *hello)
{
    machine->version++;
    machine->lacks_topo = true;
    alloc_replace(&machine->identity, hello->id);
    alloc_replace(&machine->fingerprint, hello->fingerprint);
    system_info_set(&machine->system, hello);
    devices_set(&machine->devices, &hello->devices);
}

void machine_clear(struct machine *machine)
{
    library_copies_clear(&machine->libraries);
    free(machine->identity);
    free(machine->fingerprint);
    system_info_clear(&machine->system);
    devices_clear(&machine->devices);
    *machine = (struct machine){ .version = machine->version + 1 };
}

bool identity_is_unique(const char *identity)
{
    return *identity != '.';
}
