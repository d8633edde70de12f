/* Writes the probe's messages. */
#include "out.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static bool list_is_empty;

void out_begin(const char *type)
{
    printf("{\"t\":\"%s\"", type);
}

void out_end(void)
{
    fputs("}\n", stdout);
}

void out_key(const char *key)
{
    printf(",\"%s\":", key);
}

void out_number(const char *key, long long value)
{
    printf(",\"%s\":%lld", key, value);
}

void out_text(const char *key, const char *text)
{
    out_key(key);
    out_string(text, strlen(text));
}

void out_string(const char *bytes, size_t len)
{
    putchar_unlocked('"');
    for (size_t i = 0; i < len; i++) {
        const unsigned char byte = (unsigned char)bytes[i];
        if (byte == '\n')
            fputs("\\n", stdout);
        else if (byte == '\t')
            fputs("\\t", stdout);
        else if (byte == '"' || byte == '\\' || byte == '}')
            printf("\\u%04x", byte);
        else if (byte)
            putchar_unlocked(byte < ' ' ? '?' : byte);
    }
    putchar_unlocked('"');
}

void out_list(const char *key)
{
    out_key(key);
    putchar_unlocked('[');
    list_is_empty = true;
}

void out_item(const char *text)
{
    if (!list_is_empty)
        putchar_unlocked(',');
    list_is_empty = false;
    out_string(text, strlen(text));
}

void out_list_end(void)
{
    putchar_unlocked(']');
}
