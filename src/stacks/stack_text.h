/* Stacks in words. */
#ifndef RANKTOP_STACKS_STACK_TEXT_H
#define RANKTOP_STACKS_STACK_TEXT_H

#include "stacks/stack_tree.h"

/* "main > write, blocked on out.h5 (io.c:12)", with at most the last `most` frames. `end` may be
 * empty. The caller frees it. */
char *stack_text(const char *frames, const struct stack *end, size_t most, const char *ellipsis);
/* The same for a row, after the lines of the tree, and within `cols` if frames can be left out. */
char *stack_row_text(const struct stack_row *row, size_t cols, bool ascii);
struct label stack_row_share_text(const struct stack_row *row); /* "67%", or "31-100%" */
/* The same with only the two frames at its line. The caller frees it. */
char *stack_brief(const struct stack *stack, bool says_call);

#endif
