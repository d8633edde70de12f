/* Compares nodes. */
#ifndef RANKTOP_ARCH_COMPARE_H
#define RANKTOP_ARCH_COMPARE_H

#include "arch/comparison.h"

/* The profiles ascend by `node`, and there may be none. front_end may be NULL. The caller owns the
 * result, whose member `compared` borrows what the profiles borrow. The rest of it does not. */
struct comparison *comparison_create(const struct profile *profiles, size_t count,
                                     const struct profile *front_end,
                                     const struct comparison_options *options);

#endif
