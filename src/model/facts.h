/* What sets a node apart from others of its fingerprint. Unknown is NULL or 0. */
#ifndef RANKTOP_MODEL_FACTS_H
#define RANKTOP_MODEL_FACTS_H

#include "model/process.h"

struct facts {
    char *vendor, *platform; /* from DMI */
    char *kernel, *os, *glibc, *rdma;
    uint64_t memory;
    struct numa_share *numa;
    size_t numa_count;
};

void facts_set(struct facts *facts, const struct message_hello *hello);
uint64_t facts_numa_memory(const struct facts *facts, unsigned node);
void facts_clear(struct facts *facts);

#endif
