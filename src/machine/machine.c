/* What a node is, as its last hello says. */
#include "machine/machine.h"

#include <stdlib.h>

#include "util/alloc.h"

enum { MAX_LOCATED = 4096 };

void machine_set(struct machine *machine, const struct message_hello *hello)
{
    machine->version++;
    machine->lacks_topo = true;
    alloc_replace(&machine->identity, hello->id);
    alloc_replace(&machine->fingerprint, hello->fingerprint);
    system_info_set(&machine->system, hello);
    devices_set(&machine->devices, &hello->devices);
}

void machine_add_located(struct machine *machine, const struct message_located *found)
{
    if (machine->located_count < MAX_LOCATED)
        *ARRAY_PUSH(machine->located, machine->located_count) =
            (struct located){ alloc_string(found->name), alloc_string(found->file), found->size };
}

void machine_clear(struct machine *machine)
{
    for (size_t i = 0; i < machine->located_count; i++) {
        free(machine->located[i].name);
        free(machine->located[i].file);
    }
    free(machine->located);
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
