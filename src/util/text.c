/* Small conversions between text and values. */
#include "util/text.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/buffer.h"

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

struct label text_label(const char *format, ...)
{
    static const char ellipsis[] = "...";
    struct label label;
    va_list args;
    va_start(args, format);
    const int length = vsnprintf(label.text, sizeof label.text, format, args);
    va_end(args);
    if (length >= (int)sizeof label.text) {
        size_t cut = sizeof label.text - sizeof ellipsis;
        while (cut && continues_character(label.text[cut]))
            cut--;
        memcpy(label.text + cut, ellipsis, sizeof ellipsis);
    }
    return label;
}

struct label text_cache_size(uint64_t bytes)
{
    const double kib = (double)bytes / 1024;
    return kib < 1024 ? text_label("%.0fK", kib) : text_label("%.4gM", kib / 1024);
}

struct label text_bytes(uint64_t bytes)
{
    static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1024;
    return text_label(value >= 100 ? "%.0f %s" : "%.3g %s", value, units[unit]);
}

struct label text_duration(double seconds)
{
    const long whole = lround(fmax(seconds, 0));
    if (whole < 100)
        return text_label("%lds", whole);
    if (whole < 3600)
        return text_label("%ldm%02lds", whole / 60, whole % 60);
    return text_label("%ldh%02ldm", whole / 3600, whole / 60 % 60);
}

struct label text_plural(size_t count, const char *noun)
{
    const char *ending = *noun && noun[strlen(noun) - 1] == 's' ? "es" : "s";
    return text_label("%s%s", noun, count == 1 ? "" : ending);
}

struct label text_count(size_t count, const char *noun)
{
    return text_label("%zu %s", count, text_plural(count, noun).text);
}

/* The length of the printable character that text starts with, or 0. Text is UTF-8 whatever the
 * locale, since it ends up in JSON and SVG too. */
static size_t printable_length(const unsigned char *text)
{
    static const uint32_t least[] = { 0, 0, 0xa0, 0x800, 0x10000 };
    if (text[0] < 0x80)
        return text[0] >= ' ' && text[0] != 0x7f;
    if (text[0] < 0xc0 || text[0] > 0xf4)
        return 0;
    size_t length = 2;
    if (text[0] >= 0xe0)
        length = text[0] >= 0xf0 ? 4 : 3;
    uint32_t code = text[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    const bool invalid =
        code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) || code >> 1 == 0x7fff;
    return code < least[length] || reorders || invalid ? 0 : length;
}

/* Every byte from a node comes by here, so printable ASCII is passed eight bytes at a time. */
static bool is_plain_word(const char *text)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return !(((word - ones * ' ') | (word + ones) | word) & ones * 0x80);
}

char *text_clean(char *text)
{
    const char *const end = text + strlen(text);
    for (char *at = text; at < end;) {
        if (end - at >= 8 && is_plain_word(at)) {
            at += 8;
            continue;
        }
        const size_t length = printable_length((const unsigned char *)at);
        if (length)
            at += length;
        else
            *at++ = '?';
    }
    return text;
}

bool text_is_clean(const char *text)
{
    for (size_t length; *text; text += length) {
        length = printable_length((const unsigned char *)text);
        if (!length)
            return false;
    }
    return true;
}

bool text_to_long(const char *text, long min, long max, long *value)
{
    char *end;
    errno = 0;
    const long parsed = strtol(text, &end, 10);
    if (errno || end == text || *end || isspace((unsigned char)*text) || parsed < min ||
        parsed > max)
        return false;
    *value = parsed;
    return true;
}

void text_lower(char *text)
{
    for (char *at = text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
}

int text_compare(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_matches(const char *text, const char *const *patterns)
{
    /* fnmatch() is slow in a UTF-8 locale, and most patterns fail at one of their first letters. */
    for (; patterns && *patterns; patterns++) {
        const char *pattern = *patterns;
        size_t same = 0;
        while (pattern[same] == text[same] && isalnum((unsigned char)pattern[same]))
            same++;
        if (!isalnum((unsigned char)pattern[same]) && fnmatch(pattern, text, 0) == 0)
            return true;
    }
    return false;
}

struct label text_shorten(const char *list, size_t width)
{
    const size_t most = sizeof(struct label) - 6;
    width = width < most ? width : most;
    if (strlen(list) <= width)
        return text_label("%s", list);
    const char *comma = memrchr(list, ',', width > 3 ? width - 3 : 0);
    const int kept = (int)(comma ? (size_t)(comma - list) : strcspn(list, ","));
    const bool in_range = memrchr(list, '[', (size_t)kept) > memrchr(list, ']', (size_t)kept);
    return text_label("%.*s%s%s", kept, list, list[kept] ? ",..." : "", in_range ? "]" : "");
}

char *text_shell_word(const char *text)
{
    const char *at = text;
    while (isalnum((unsigned char)*at) || (*at && strchr("+,-./:=@_", *at)))
        at++;
    if (*text && !*at)
        return alloc_string(text);
    struct buffer word = { 0 };
    buffer_printf(&word, "'");
    for (at = text; *at; at++)
        buffer_add(&word, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
    buffer_printf(&word, "'");
    return buffer_take(&word);
}
