/* Which GPU each of a job's ranks on a node has, and which it had better have. */
#ifndef RANKTOP_FACTS_GPU_LAYOUT_H
#define RANKTOP_FACTS_GPU_LAYOUT_H

#include "facts/check.h"

struct gpu_layout {
    size_t count; /* of the ranks that use exactly one GPU */
    const struct rank **ranks;
    int *has, *better; /* by those ranks: an index of the node's devices */
    device_set used;   /* by any rank of the watched jobs */
    device_set spare;  /* free ones, as far as they are the job's */
};

struct gpu_layout gpu_layout_of(const struct check_input *input);
void gpu_layout_clear(struct gpu_layout *layout);
/* Put how to get `better` into the wording. */
void gpu_layout_fix(const struct gpu_layout *layout, const struct check_input *input,
                    struct wording *wording);
struct label devices_named(const struct node *node, device_set set); /* "gpu1, gpu2" */

#endif
