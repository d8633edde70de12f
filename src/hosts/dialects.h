/* Turns what the grammar of hostline.c does not cover into what it does. */
#ifndef RANKTOP_HOSTS_DIALECTS_H
#define RANKTOP_HOSTS_DIALECTS_H

#include <stdbool.h>

#include "util/buffer.h"
#include "util/error.h"

/* Replace the spaces that word processors and web pages use, and byte order marks, with plain
 * spaces. */
void dialects_plain_spaces(char *text);
/* Whether a line is the header row of a table: "host slots". */
bool dialects_is_header(const char *line);
/* Whether a file lists each task's CPUs, as LSF's affinity hostfile does, and not slots. */
bool dialects_is_affinity_file(const char *origin, const char *text);
/* Put a line of a rankfile, or of the lists of Julia or GNU parallel, into `out`, in the common
 * grammar. Returns 1 if it was one, 0 if not, and -1 if it cannot be used. */
int dialects_rewrite(const char *line, struct buffer *out, struct error *err);

#endif
