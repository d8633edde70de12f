/* Complaints. */
#include "cli/log.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/text.h"

int complain(const char *format, ...)
{
    char text[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    fprintf(stderr, "ranktop: %s\n", text_clean(text));
    return STATUS_USAGE;
}
