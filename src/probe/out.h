/* Writes the probe's messages: flat JSON objects, one per line. A closing brace occurs only at the
 * end of a message, so that a reader can mend lines that srun has cut. */
#ifndef RANKTOP_PROBE_OUT_H
#define RANKTOP_PROBE_OUT_H

#include <stddef.h>

void out_begin(const char *type);
void out_end(void);
void out_key(const char *key);
void out_number(const char *key, long long value);
void out_text(const char *key, const char *text);
void out_string(const char *bytes, size_t len);

/* An array of strings: out_list(), any number of out_item(), out_list_end(). */
void out_list(const char *key);
void out_item(const char *text);
void out_list_end(void);

#endif
