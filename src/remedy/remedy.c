/* A change of a job's flags and variables. */
#include "remedy/remedy.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

bool remedy_is_change(const struct remedy *remedy)
{
    return remedy->flags || remedy->variable_count;
}

bool remedy_has(const struct remedy *remedy, const char *name)
{
    for (size_t i = 0; i < remedy->variable_count; i++)
        if (strcmp(remedy->variables[i].name, name) == 0)
            return true;
    return false;
}

void remedy_set(struct remedy *remedy, const char *name, const char *value)
{
    *ARRAY_PUSH(remedy->variables, remedy->variable_count) =
        (struct remedy_variable){ alloc_string(name), alloc_string(value) };
}

void remedy_take_advice(struct remedy *remedy, const char *advice)
{
    char *words = alloc_string(advice), *rest = words;
    while (rest && *rest != '-' && rest[strcspn(rest, "= ")] == '=') {
        char *value = strsep(&rest, " ");
        const char *name = strsep(&value, "=");
        remedy_set(remedy, name, value);
    }
    remedy->flags = alloc_string(rest);
    free(words);
}

static void print_variables(const struct remedy *remedy, bool set, struct buffer *text)
{
    bool is_first = true;
    EACH_ITEM (struct remedy_variable, variable, remedy->variables, remedy->variable_count) {
        if (set != (variable->value != NULL))
            continue;
        if (is_first)
            buffer_append(text, "; ", "%s", set ? "export" : "unset");
        is_first = false;
        AUTO_FREE char *value = set ? text_shell_word(variable->value) : alloc_string("");
        buffer_printf(text, " %s%s%s", variable->name, set ? "=" : "", value);
    }
}

static struct buffer commands_of(const struct remedy *remedy)
{
    struct buffer text = { 0 };
    print_variables(remedy, true, &text);
    print_variables(remedy, false, &text);
    return text;
}

char *remedy_commands(const struct remedy *remedy)
{
    return commands_of(remedy).data;
}

char *remedy_text(const struct remedy *remedy, const char *launcher)
{
    struct buffer text = commands_of(remedy);
    if (remedy->flags) {
        buffer_separate(&text, "; ");
        if (launcher)
            buffer_printf(&text, "with %s, ", launcher);
        buffer_printf(&text, "use %s", remedy->flags);
    }
    return buffer_take(&text);
}

struct remedy remedy_copy(const struct remedy *remedy)
{
    struct remedy copy = { .flags = alloc_string(remedy->flags) };
    for (size_t i = 0; i < remedy->variable_count; i++)
        remedy_set(&copy, remedy->variables[i].name, remedy->variables[i].value);
    return copy;
}

void remedy_clear(struct remedy *remedy)
{
    for (size_t i = 0; i < remedy->variable_count; i++) {
        free(remedy->variables[i].name);
        free(remedy->variables[i].value);
    }
    free(remedy->variables);
    free(remedy->flags);
    *remedy = (struct remedy){ 0 };
}
