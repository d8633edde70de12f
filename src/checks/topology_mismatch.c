/* topology-mismatch: nodes with one CPU model have different sockets, cores, SMT or NUMA nodes. */

#include "arch/outliers.h"
#include "facts/check.h"
#include "facts/helpers.h"
#include "util/alloc.h"

static void run(const struct check_input *input, struct facts *facts)
{
    bool *marks = marks_create(input->comparison);
    outliers_by_topology(input->comparison, marks, NULL);
    facts_add_marked(facts, input->comparison, marks);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    (void)facts;
    struct buffer message = { 0 };
    AUTO_FREE bool *marks = marks_create(input->comparison);
    outliers_by_topology(input->comparison, marks, &message);
    return (struct wording){
        .message = buffer_take(&message),
        .fix = alloc_string(
            "One rank count or binding will not suit both. Keep the job to nodes of one kind, or "
            "ask the "
            "administrators to check their firmware settings (SMT, NUMA) and offline CPUs.")
    };
}

const struct check topology_mismatch_check = {
    .id = "topology-mismatch",
    .scope = SCOPE_CLUSTER,
    .trigger = ON_HARDWARE,
    .topic = ABOUT_MACHINES,
    .severity = SEVERITY_WARNING,
    .headline = "The sockets, cores or NUMA nodes differ",

    .run = run,
    .describe = describe,
};
