/* Compares the nodes' copies of a program's libraries with the front end's. */
#ifndef RANKTOP_FINDINGS_LIBRARIES_H
#define RANKTOP_FINDINGS_LIBRARIES_H

#include "binary/binary.h"
#include "findings/finding.h"
#include "model/cluster.h"

/* The requests that make each probe look for them. The caller frees the result. */
char *libraries_requests(const struct binary *binary);
/* Add library-missing and library-differs, from the probes' answers. */
void libraries_compare(struct findings *findings, const struct binary *binary,
                       const struct cluster *cluster);

#endif
