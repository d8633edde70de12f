/* Parses JSON that is not trusted. */
#include "util/json_load.h"

#include <stdbool.h>
#include <string.h>

static int check_size(const char *text, size_t max_containers, struct error *err)
{
    size_t containers = 0, values = 0;
    bool in_string = false;
    for (; *(text += strcspn(text, in_string ? "\"\\" : "\"[{,")); text++) {
        if (*text == '\\' && text[1])
            text++;
        else if (*text == '"')
            in_string = !in_string;
        else if (*text == ',' && ++values >= MAX_JSON_VALUES)
            return error_set(err, "more than the limit of %d values", MAX_JSON_VALUES);
        else if (*text != ',' && ++containers > max_containers)
            return error_set(err, "more than the limit of %zu arrays and objects", max_containers);
    }
    return 0;
}

json_t *json_load_limited(const char *text, size_t max_containers, struct error *err)
{
    if (check_size(text, max_containers, err) < 0)
        return NULL;
    json_error_t why;
    json_t *json = json_loads(text, 0, &why);
    if (!json)
        error_set(err, "%s", why.text);
    return json;
}
