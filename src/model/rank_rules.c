/* What decides which processes are ranks. */
#include "model/rank_rules.h"

#include <string.h>

bool ranks_is_mpi_library(const struct registry *registry, const char *path)
{
    for (size_t i = 0; i < registry->count; i++) {
        const struct ranktop_launcher *launcher = registry->plugins[i]->launcher;
        for (const char *const *at = launcher ? launcher->libraries : NULL; at && *at; at++)
            if (text_starts(basename(path), *at))
                return true;
    }
    return false;
}

const char *ranks_mpi_library(const struct registry *registry, const struct process *process)
{
    const char *const *path = process->program->libraries;
    while (*path && !ranks_is_mpi_library(registry, *path))
        path++;
    return *path;
}
