/* Small conversions between text and values. */
#ifndef RANKTOP_UTIL_TEXT_H
#define RANKTOP_UTIL_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A short text returned by value. It lasts to the end of the expression that made it. One that
 * does not fit is cut between two characters, and ends in "...". */
struct label {
    char text[96];
};

struct label text_label(const char *format, ...) __attribute__((format(printf, 1, 2)));
struct label text_bytes(uint64_t bytes);                  /* "32 KiB", "27.5 MiB" */
struct label text_cache_size(uint64_t bytes);             /* "32K", "27.5M" */
struct label text_duration(double seconds);               /* "47s", "3m05s", "2h10m" */
struct label text_plural(size_t count, const char *noun); /* "node", "nodes" */
struct label text_count(size_t count, const char *noun);  /* "1 node", "2 nodes" */

/* A comma-separated list, cut after a whole item with ",..." if it is longer than `width`. */
struct label text_shorten(const char *list, size_t width);

/* Overwrite control characters and bytes that are no UTF-8 with '?'. Returns text. */
char *text_clean(char *text);
bool text_is_clean(const char *text); /* text_clean() would change nothing */
/* Read all of text as a decimal integer within [min, max]. */
bool text_to_long(const char *text, long min, long max, long *value);
bool text_starts(const char *text, const char *prefix);
void text_lower(char *text);
int text_compare(const void *left, const void *right); /* for qsort() of an array of texts */
/* Whether text fits any shell pattern of a NULL-terminated list, which may itself be NULL. */
bool text_matches(const char *text, const char *const *patterns);

/* The text as one word of a shell command: quoted if need be. The caller frees it. */
char *text_shell_word(const char *text);

#endif
