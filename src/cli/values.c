/* Reads the values of options. */
#include "cli/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/guess.h"
#include "util/buffer.h"

int value_seconds(const char *name, const char *text, double least, double most, int64_t *ms)
{
    char *end;
    const double seconds = strtod(text, &end);
    if (end == text || *end || !(seconds >= least && seconds <= most))
        return complain("%s takes seconds from %g to %.0f, not '%s'", name, least, most, text);
    *ms = llround(seconds * 1000);
    return STATUS_CONTINUE;
}

int value_count(const char *name, const char *text, long least, long most, long *count)
{
    return text_to_long(text, least, most, count)
               ? STATUS_CONTINUE
               : complain("%s takes a whole number from %ld to %ld, not '%s'", name, least, most,
                          text);
}

int value_choice(const char *name, const char *text, const char *const *words, int count)
{
    struct guess guess = { .typed = text };
    struct buffer all = { 0 };
    for (int i = 0; i < count; i++)
        if (strcmp(text, words[i]) == 0)
            return i;
    for (int i = 0; i < count; i++) {
        guess_offer(&guess, words[i]);
        buffer_append(&all, i + 1 < count ? ", " : " or ", "%s", words[i]);
    }
    complain("%s takes %s, not '%s'%s", name, all.data, text, guess_text(&guess, "").text);
    buffer_clear(&all);
    return -1;
}
