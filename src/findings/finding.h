/* Findings: what is wrong or worth knowing, where, and how to mend it. */
#ifndef RANKTOP_FINDINGS_FINDING_H
#define RANKTOP_FINDINGS_FINDING_H

#include <stddef.h>

enum severity { SEVERITY_INFO, SEVERITY_WARNING };
extern const char *const severity_names[];

struct finding {
    const char *id; /* "shared-cpu": a literal */
    enum severity severity;
    size_t *nodes; /* indexes into the cluster's nodes, ascending */
    size_t node_count;
    int pu;        /* P# to look at on the first node, or -1 */
    char *message; /* whole sentences that name the nodes and the evidence */
    char *fix;
};

/* Zeroed is empty. */
struct findings {
    struct finding *items;
    size_t count;
};

/* Add a finding, which takes over `message` and `fix`. The result lasts until the next addition. */
struct finding *findings_add(struct findings *findings, const char *id, enum severity severity,
                             char *message, char *fix);
void finding_add_node(struct finding *finding, size_t node);
/* Add a copy of each finding in `from`. */
void findings_append(struct findings *findings, const struct findings *from);
/* Put the warnings first, and otherwise keep the order. */
void findings_sort(struct findings *findings);
size_t findings_warnings(const struct findings *findings);
void findings_clear(struct findings *findings);

#endif
