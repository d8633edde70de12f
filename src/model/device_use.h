/* How busy a node's GPUs are, and which devices its ranks use. */
#ifndef RANKTOP_MODEL_DEVICE_USE_H
#define RANKTOP_MODEL_DEVICE_USE_H

#include "model/devices.h"

struct node;

enum { MAX_CLAIMS = 4096 };

/* What a driver says of one process on one GPU. */
struct gpu_claim {
    int pid;
    size_t device;
    double weight; /* above 0 if it uses it: its memory there, or its work */
    double work;   /* a total, where that is what the driver counts */
};

/* Zeroed is empty. */
struct gpu_claims {
    struct gpu_claim *items;
    size_t count;
};

struct device_use {
    struct gpu_claims nvidia, others;
    bool knows_nvidia; /* nvidia-smi has listed its processes */
};

/* Take in a sample, once the ranks are up to date. Returns whether the devices or their links have
 * changed. */
bool device_use_update(struct node *node, const struct message_sample *sample);
void device_use_clear(struct device_use *use);
/* Whether a GPU was measured, and nothing is on it. */
bool device_use_is_free(const struct node *node, size_t device);
/* The index of the only device of that kind in the set, or -1. */
int device_set_only(const struct devices *devices, device_set set, enum device_kind kind);

#endif
