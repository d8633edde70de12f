/* How busy a node's GPUs are, and which devices its ranks use. */
#ifndef RANKTOP_MODEL_DEVICE_USE_H
#define RANKTOP_MODEL_DEVICE_USE_H

#include "model/node.h"

/* Take in a sample, once the ranks are up to date. Returns whether the devices or their links have
 * changed. */
bool device_use_update(struct node *node, const struct message_sample *sample);
/* Whether a GPU was measured, and nothing is on it. */
bool device_use_is_free(const struct node *node, size_t device);
/* The index of the only device of that kind in the set, or -1. */
int device_set_only(const struct devices *devices, device_set set, enum device_kind kind);

/* The load of the busiest GPU that the rank may use; NAN if it has none that is measured. */
static inline float device_use_gpu_load(const struct node *node, const struct rank *rank)
{
    float most = NAN;
    for (size_t i = 0; i < node->machine.devices.gpu_count; i++)
        if ((rank->uses | rank->may_use) >> i & 1)
            most = fmaxf(most, node->machine.devices.items[i].busy);
    return most;
}

#endif
