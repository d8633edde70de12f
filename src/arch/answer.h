/* Whether code that is built on one machine runs on the nodes, in a sentence. */
#ifndef RANKTOP_ARCH_ANSWER_H
#define RANKTOP_ARCH_ANSWER_H

#include "arch/comparison.h"

/* The column on which code is taken to be built: the front end, or else the largest class. */
size_t answer_usual_builder(const struct comparison *comparison);
size_t answer_failing_nodes(const struct comparison *comparison, size_t builder);
char *answer_text(const struct comparison *comparison, size_t builder); /* the caller frees it */

#endif
