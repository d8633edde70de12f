/* The one change to a job that mends all that is wrong with its placement. */
#ifndef RANKTOP_REMEDY_REMEDY_H
#define RANKTOP_REMEDY_REMEDY_H

#include <stdbool.h>
#include <stddef.h>

struct remedy_variable {
    char *name;
    char *value; /* NULL to unset it */
};

/* Zeroed is no change. */
struct remedy {
    char *flags; /* in place of the launcher's placement flags; NULL to keep those */
    struct remedy_variable *variables;
    size_t variable_count;
};

bool remedy_is_change(const struct remedy *remedy);
bool remedy_has(const struct remedy *remedy, const char *name);
void remedy_set(struct remedy *remedy, const char *name, const char *value);
/* Take a launcher's advice, whose first words may be variables. */
void remedy_take_advice(struct remedy *remedy, const char *advice);
/* "export A=1; unset B", or NULL. The caller frees it. */
char *remedy_commands(const struct remedy *remedy);
/* "export A=1; unset B; with LAUNCHER, use FLAGS". `launcher` may be NULL. The caller frees it. */
char *remedy_text(const struct remedy *remedy, const char *launcher);
struct remedy remedy_copy(const struct remedy *remedy);
void remedy_clear(struct remedy *remedy);

#endif
