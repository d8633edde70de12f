/* Compares the nodes' copies of a program's libraries with the front end's. */
#ifndef RANKTOP_ANALYSIS_BINARY_LIBRARIES_H
#define RANKTOP_ANALYSIS_BINARY_LIBRARIES_H

#include "analysis/binary/binary.h"
#include "analysis/finding.h"
#include "model/cluster.h"

/* The requests that make each probe look for them. The caller frees the result. */
char *libraries_requests(const struct binary *binary);
/* Add library-missing and library-differs, from the probes' answers. */
void libraries_compare(struct findings *findings, const struct binary *binary,
                       const struct cluster *cluster);

#endif
