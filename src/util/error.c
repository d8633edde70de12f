/* Errors as values. */
#include "util/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/text.h"

int error_set(struct error *err, const char *format, ...)
{
    struct error worded;
    va_list args;
    va_start(args, format);
    vsnprintf(worded.text, sizeof worded.text, format, args);
    va_end(args);
    text_clean(worded.text);
    *err = worded;
    return -1;
}
