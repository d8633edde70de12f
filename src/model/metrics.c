/* The last values of a node's metrics. */
#include "model/metrics.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

/* A probe keeps to one order, so the search starts at `from`. Returns the count if there
 * is none. */
static size_t position_of(const struct readings *readings, const char *name, const char *instance,
                          size_t from)
{
    for (size_t n = 0; n < readings->count; n++) {
        const size_t i = (from + n) % readings->count;
        const struct reading *reading = &readings->items[i];
        if (strcmp(reading->instance, instance) == 0 && strcmp(reading->name, name) == 0)
            return i;
    }
    return readings->count;
}

static void reading_clear(struct reading *reading)
{
    free(reading->name);
    free(reading->instance);
}

static void remove_reading(struct readings *readings, size_t position)
{
    reading_clear(&readings->items[position]);
    readings->items[position] = readings->items[--readings->count];
}

int readings_apply(struct readings *readings, const struct strings *changes, struct error *err)
{
    if (changes->count / 3 > MAX_READINGS)
        return error_set(err, "the probe sends over %d metrics", MAX_READINGS);
    for (size_t i = 0, at = 0; i < changes->count; i += 3) {
        const char *name = changes->items[i], *instance = changes->items[i + 1];
        const double value = strtod(changes->items[i + 2], NULL);
        at = position_of(readings, name, instance, at);
        if (at < readings->count && value < 0)
            remove_reading(readings, at);
        else if (at < readings->count)
            readings->items[at].value = value;
        else if (value >= 0 && readings->count == MAX_READINGS)
            return error_set(err, "the probe sends over %d metrics", MAX_READINGS);
        else if (value >= 0)
            *ARRAY_PUSH(readings->items, readings->count) =
                (struct reading){ alloc_string(name), alloc_string(instance), value };
    }
    return 0;
}

void readings_clear(struct readings *readings)
{
    for (size_t i = 0; i < readings->count; i++)
        reading_clear(&readings->items[i]);
    free(readings->items);
    *readings = (struct readings){ 0 };
}

const struct reading *readings_find(const struct readings *readings, const char *name,
                                    const char *instance)
{
    const size_t at = position_of(readings, name, instance, 0);
    return at < readings->count ? &readings->items[at] : NULL;
}

bool cgroup_holds_any(const char *cgroup, const char *const *cgroups)
{
    const size_t length = strlen(cgroup);
    for (; *cgroups; cgroups++)
        if (strncmp(*cgroups, cgroup, length) == 0 &&
            ((*cgroups)[length] == '/' || (*cgroups)[length] == '\0'))
            return true;
    return false;
}

const struct reading *readings_highest(const struct readings *readings, const char *name,
                                       const char *const *cgroups)
{
    const struct reading *best = NULL;
    EACH_ITEM (struct reading, reading, readings->items, readings->count)
        if ((!best || reading->value > best->value) && strcmp(reading->name, name) == 0 &&
            cgroup_holds_any(reading->instance, cgroups))
            best = reading;
    return best;
}
