/* The child that asks the scheduler whether a batch job has ended. */
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/plugins.h"
#include "collect/job_end.h"
#include "registry/allocation.h"
#include "util/alloc.h"

int cmd_job_end(const char *id, const char *timeout_ms)
{
    struct registry *registry = plugins_load();
    AUTO_CLEAR(hostlist_clear) struct hostlist hosts = { 0 };
    struct allocation allocation;
    struct error err;
    allocation_find(registry, NULL, id, (int)strtol(timeout_ms, NULL, 10), &hosts, &allocation,
                    &err);
    registry_destroy(registry);
    if (allocation.has_ended)
        fputs(JOB_END_ANSWER, stdout);
    return STATUS_FINE;
}
