/* The fields of one message, which is a JSON object.
 *
 * A large job starts with millions of messages, and jansson alone would take longer over them than
 * all the rest of ranktop. So this reads only what messages have: integers, texts and lists of
 * texts. Any other value is checked and passed over. */
#ifndef RANKTOP_PROTOCOL_FIELDS_H
#define RANKTOP_PROTOCOL_FIELDS_H

#include <stddef.h>
#include <stdint.h>

#include "util/error.h"

enum field_type { FIELD_OTHER, FIELD_INTEGER, FIELD_TEXT, FIELD_TEXTS };

struct field {
    const char *key;
    enum field_type type;
    int64_t integer;
    char *text;
    size_t first, count; /* of a list, in `texts`, where NULL follows it */
};

/* Zeroed is empty. */
struct fields {
    struct field *items;
    size_t count;
    char **texts;
    size_t text_count;
    char *bytes; /* of all keys and texts */
};

/* The line must be UTF-8 without control characters. fields_clear() must follow either way. */
int fields_parse(struct fields *fields, const char *line, struct error *err);
const struct field *fields_get(const struct fields *fields, const char *key); /* or NULL */
void fields_clear(struct fields *fields);

#endif
