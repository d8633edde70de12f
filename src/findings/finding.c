/* A list of findings. */
#include "findings/finding.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

const char *const severity_names[] = { "info", "warning" };

struct finding *findings_add(struct findings *findings, const char *id, enum severity severity,
                             char *message, char *fix)
{
    struct finding *finding = ARRAY_PUSH(findings->items, findings->count);
    finding->id = id;
    finding->severity = severity;
    finding->pu = -1;
    finding->message = message;
    finding->fix = fix;
    return finding;
}

void finding_add_node(struct finding *finding, size_t node)
{
    *ARRAY_PUSH(finding->nodes, finding->node_count) = node;
}

void findings_append(struct findings *findings, const struct findings *from)
{
    for (size_t i = 0; i < from->count; i++) {
        const struct finding *old = &from->items[i];
        struct finding *copy = findings_add(findings, old->id, old->severity,
                                            alloc_string(old->message), alloc_string(old->fix));
        copy->pu = old->pu;
        for (size_t n = 0; n < old->node_count; n++)
            finding_add_node(copy, old->nodes[n]);
    }
}

size_t findings_warnings(const struct findings *findings)
{
    size_t count = 0;
    for (size_t i = 0; i < findings->count; i++)
        count += findings->items[i].severity == SEVERITY_WARNING;
    return count;
}

void findings_clear(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        free(findings->items[i].nodes);
        free(findings->items[i].message);
        free(findings->items[i].fix);
    }
    free(findings->items);
    *findings = (struct findings){ 0 };
}

void findings_sort(struct findings *findings)
{
    for (size_t i = 0, next = 0; i < findings->count; i++) {
        const struct finding moved = findings->items[i];
        if (moved.severity != SEVERITY_WARNING)
            continue;
        memmove(&findings->items[next + 1], &findings->items[next], (i - next) * sizeof moved);
        findings->items[next++] = moved;
    }
}
