/* What is being watched. */
#include "hosts/session_info.h"

#include <stdlib.h>
#include <string.h>

bool session_info_is_slurm(const struct session_info *info)
{
    return info->scheduler && strcmp(info->scheduler, "slurm") == 0;
}

void session_info_clear(struct session_info *info)
{
    hostlist_clear(&info->hosts);
    free(info->front_end);
    free(info->scheduler);
    free(info->batch_job);
    free(info->process);
    free(info->label);
    *info = (struct session_info){ 0 };
}
