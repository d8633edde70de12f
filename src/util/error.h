/* Errors as values: a failing function words the reason, and its caller decides who sees it. */
#ifndef RANKTOP_UTIL_ERROR_H
#define RANKTOP_UTIL_ERROR_H

struct error {
    char text[512];
};

/* Word the reason, with control characters made harmless. An argument may be err->text itself.
 * Always returns -1. */
int error_set(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
