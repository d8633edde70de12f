/* Reads the fields of one message. Texts are unescaped in place, in a copy of the line. */
#include "protocol/fields.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/json_load.h"
#include "util/text.h"

enum { MAX_CONTAINERS = 256, MAX_DIGITS = 18, USUAL_COUNT = 32 };

struct parser {
    struct fields *fields;
    char *at;
    size_t values, containers;
};

static bool skip(struct parser *parser, char byte)
{
    while (*parser->at == ' ')
        parser->at++;
    if (*parser->at != byte)
        return false;
    parser->at++;
    return true;
}

/* The code of a "\uXXXX", or 0. */
static uint32_t read_code(struct parser *parser)
{
    char digits[5] = "";
    if (!text_starts(parser->at, "\\u") || strnlen(parser->at, 6) < 6)
        return 0;
    memcpy(digits, parser->at + 2, 4);
    parser->at += 6;
    return digits[strspn(digits, "0123456789abcdefABCDEF")] ? 0
                                                            : (uint32_t)strtoul(digits, NULL, 16);
}

static bool is_surrogate(uint32_t code)
{
    return code >= 0xd800 && code <= 0xdfff;
}

/* Both write one character at `out`. They return its end, or NULL. */
static char *unescape_code(struct parser *parser, char *out)
{
    static const unsigned char leads[] = { 0, 0xc0, 0xe0, 0xf0 };
    uint32_t code = read_code(parser);
    if (is_surrogate(code)) {
        const uint32_t low = read_code(parser);
        code = code < 0xdc00 && is_surrogate(low) && low >= 0xdc00
                   ? 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff))
                   : 0;
    }
    int further = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[further] | code >> 6 * further);
    while (further-- > 0)
        *out++ = (char)(0x80 | (code >> 6 * further & 0x3f));
    return code ? out : NULL;
}

static char *unescape(struct parser *parser, char *out)
{
    static const char letters[] = "\"\\/bfnrt", bytes[] = "\"\\/\b\f\n\r\t";
    const char *letter = parser->at[1] ? strchr(letters, parser->at[1]) : NULL;
    if (!letter)
        return unescape_code(parser, out);
    parser->at += 2;
    *out = bytes[letter - letters];
    return out + 1;
}

/* NULL if there is none. */
static char *read_text(struct parser *parser)
{
    if (!skip(parser, '"'))
        return NULL;
    char *const text = parser->at, *out = text;
    while (out) {
        const size_t plain = strcspn(parser->at, "\"\\");
        if (out != parser->at)
            memmove(out, parser->at, plain);
        out += plain;
        parser->at += plain;
        if (skip(parser, '"')) {
            *out = '\0';
            return text;
        }
        out = *parser->at ? unescape(parser, out) : NULL;
    }
    return NULL;
}

static bool skip_digits(struct parser *parser)
{
    const char *const first = parser->at;
    while (*parser->at >= '0' && *parser->at <= '9')
        parser->at++;
    return parser->at > first;
}

static bool read_number(struct parser *parser, struct field *field)
{
    const bool is_negative = skip(parser, '-');
    const char *digit = parser->at;
    if (!skip_digits(parser) || (*digit == '0' && parser->at > digit + 1))
        return false;
    const char *const end = parser->at;
    if (*parser->at == '.') {
        parser->at++;
        if (!skip_digits(parser))
            return false;
    }
    if (*parser->at == 'e' || *parser->at == 'E') {
        parser->at += parser->at[1] == '+' || parser->at[1] == '-' ? 2 : 1;
        return skip_digits(parser);
    }
    if (parser->at > end || end - digit > MAX_DIGITS)
        return true;
    field->type = FIELD_INTEGER;
    for (; digit < end; digit++)
        field->integer = field->integer * 10 + (is_negative ? '0' - *digit : *digit - '0');
    return true;
}

/* As alloc_grow(), but the first allocation is enough for most messages. */
static void *with_room(void *array, size_t count, size_t size)
{
    if (!count)
        return alloc_resize(NULL, USUAL_COUNT, size);
    return count < USUAL_COUNT ? array : alloc_grow(array, count, size);
}

static void add_text(struct fields *fields, char *text)
{
    fields->texts = with_room(fields->texts, fields->text_count, sizeof *fields->texts);
    fields->texts[fields->text_count++] = text;
}

static bool read_value(struct parser *parser, struct field *field);

static bool read_list(struct parser *parser, struct field *field)
{
    field->type = FIELD_TEXTS;
    field->first = parser->fields->text_count;
    for (; !skip(parser, ']'); field->count++) {
        struct field item = { 0 };
        if ((field->count && !skip(parser, ',')) || !read_value(parser, &item))
            return false;
        if (item.type != FIELD_TEXT)
            field->type = FIELD_OTHER;
        add_text(parser->fields, item.text);
    }
    add_text(parser->fields, NULL);
    return true;
}

/* Only the outermost object's fields are kept. */
static bool read_object(struct parser *parser, bool keeps)
{
    struct fields *fields = parser->fields;
    for (bool is_first = true; !skip(parser, '}'); is_first = false) {
        struct field field = { .key = is_first || skip(parser, ',') ? read_text(parser) : NULL };
        if (!field.key || !skip(parser, ':') || !read_value(parser, &field))
            return false;
        if (keeps) {
            fields->items = with_room(fields->items, fields->count, sizeof field);
            fields->items[fields->count++] = field;
        }
    }
    return true;
}

static bool read_value(struct parser *parser, struct field *field)
{
    static const char *const words[] = { "true", "false", "null" };
    if (++parser->values > MAX_JSON_VALUES)
        return false;
    if (skip(parser, '['))
        return ++parser->containers < MAX_CONTAINERS && read_list(parser, field);
    if (skip(parser, '{'))
        return ++parser->containers < MAX_CONTAINERS && read_object(parser, false);
    if (*parser->at == '"') {
        field->type = FIELD_TEXT;
        field->text = read_text(parser);
        return field->text != NULL;
    }
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (*parser->at == *words[i] && text_starts(parser->at, words[i])) {
            parser->at += strlen(words[i]);
            return true;
        }
    }
    return read_number(parser, field);
}

int fields_parse(struct fields *fields, const char *line, struct error *err)
{
    *fields = (struct fields){ .bytes = alloc_string(line) };
    struct parser parser = { fields, fields->bytes, 0, 0 };
    if (skip(&parser, '{') && read_object(&parser, true) && skip(&parser, '\0'))
        return 0;
    if (parser.values > MAX_JSON_VALUES)
        return error_set(err, "more than the limit of %d values", MAX_JSON_VALUES);
    if (parser.containers >= MAX_CONTAINERS)
        return error_set(err, "more than the limit of %d arrays and objects", MAX_CONTAINERS);
    return error_set(err, "no JSON object, from byte %td on", parser.at - fields->bytes);
}

const struct field *fields_get(const struct fields *fields, const char *key)
{
    for (size_t i = fields->count; i-- > 0;) {
        const char *other = fields->items[i].key;
        if (*other == *key && (!*key || other[1] == key[1]) && strcmp(other, key) == 0)
            return &fields->items[i];
    }
    return NULL;
}

void fields_clear(struct fields *fields)
{
    free(fields->items);
    free(fields->texts);
    free(fields->bytes);
}
