/* A program's verdict on each node of a cluster. */
#ifndef RANKTOP_BINARY_VERDICTS_H
#define RANKTOP_BINARY_VERDICTS_H

#include "binary/binary.h"
#include "model/cluster.h"

/* The nodes that get one judgement. */
struct outcome {
    struct binary_judgement judgement;
    struct index_list nodes;
};

/* The result borrows the binary and the cluster. */
struct verdicts {
    const struct binary *binary;
    const struct cluster *cluster;
    struct outcome *outcomes;
    size_t outcome_count;
    size_t *outcome_of; /* by node; SIZE_MAX if it was not read */
    bool *compatible;   /* by node: the program is expected to run there */
    bool fails;         /* on some node */
    bool is_unknown;    /* on some node that was read */
};

struct verdicts verdicts_create(const struct binary *binary, const struct cluster *cluster);
void verdicts_clear(struct verdicts *verdicts);

#endif
