/* The ways in which nodes with one CPU can be unlike each other. */
#ifndef RANKTOP_ANALYSIS_ARCH_STRAYS_H
#define RANKTOP_ANALYSIS_ARCH_STRAYS_H

#include "analysis/arch/survey.h"

/* These are survey keys. */
struct label strays_shape(const struct subject *subject);   /* sockets, cores, SMT and NUMA */
struct label strays_vendor(const struct subject *subject);  /* DMI's, unless a placeholder */
struct label strays_product(const struct subject *subject); /* likewise */

#endif
