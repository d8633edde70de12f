/* hidden-ranks: processes may be ranks, but their variables cannot be read or are gone. */
#include <inttypes.h>

#include "facts/helpers.h"
#include "model/hidden.h"
#include "model/other_load.h"
#include "util/alloc.h"

/* Other users' work is of no interest where the watched job is in sight. */
static void run(const struct check_input *input, struct facts *facts)
{
    enum hidden_cause surest =
        any_node_has_watched_ranks(input) ? HIDDEN_BY_LOGIN : HIDDEN_BY_HIDEPID;
    for (size_t i = 0; i < input->cluster->count; i++) {
        const struct node *node = &input->cluster->nodes[i];
        if (node->link.state != NODE_UP || node->same_as)
            continue;
        const enum hidden_cause cause = hidden_on(input->cluster, node).cause;
        if (cause > surest) {
            facts_clear(facts);
            surest = cause;
        }
        if (cause == surest)
            index_list_add(&facts_only(facts)->nodes, i);
    }
}

static char *reason_for(const struct hidden *hidden, const struct node *node)
{
    switch (hidden->cause) {
    case HIDDEN_BY_LOGIN:
        return alloc_string("is busy and probably the job's: it was started during the job but "
                            "outside it, as ssh does");
    case HIDDEN_BY_GROUP:
        return alloc_printf("runs under group %" PRId64 ", and ranktop under %" PRId64
                            ": Linux shows its variables only within one group",
                            hidden->process->program->gid, node->link.gid);
    case HIDDEN_BY_PRIVILEGE:
        return alloc_string("is set-user-ID or has capabilities: only root can read its variables");
    case HIDDEN_BY_VARIABLES:
        return alloc_string("was started by a launcher but has none of its variables, as happens "
                            "with env -i and in a container with a clean environment");
    default:
        return alloc_string("is another user's: only they and root can read its variables");
    }
}

static char *fix_for(const struct hidden *hidden)
{
    struct buffer fix = { 0 };
    AUTO_FREE char *name = text_shell_word(hidden->process->program->name);
    buffer_printf(&fix, "Add --process %s, which takes such processes for ranks.", name);
    if (hidden->cause == HIDDEN_BY_GROUP)
        buffer_printf(&fix,
                      " For their true numbers, log in to the node and run ranktop after: newgrp "
                      "$(getent group %" PRId64 " | cut -d: -f1)",
                      hidden->process->program->gid);
    if (hidden->cause == HIDDEN_BY_OWNER)
        buffer_printf(&fix, " For their true numbers, have the owner run ranktop.");
    return buffer_take(&fix);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    const struct node *node = &input->cluster->nodes[fact->nodes.items[0]];
    const struct hidden hidden = hidden_on(input->cluster, node);
    if (!hidden.process)
        return (struct wording){
            .message =
                alloc_printf("Ranks may be hidden on %s: /proc is mounted with hidepid, so only "
                             "processes of your own user and group are listed.",
                             nodes_text(input, fact).text),
            .fix =
                alloc_string("Have the job's owner run ranktop. If the job is yours under another "
                             "group, log in to the node and run ranktop after newgrp."),
        };
    AUTO_FREE char *who = other_work_describe(input->cluster, hidden.process);
    AUTO_FREE char *reason = reason_for(&hidden, node);
    return (struct wording){
        .message = alloc_printf("Ranks may be hidden on %s: %s %s.", nodes_text(input, fact).text,
                                who, reason),
        .fix = fix_for(&hidden),
    };
}

const struct check hidden_ranks_check = {
    .id = "hidden-ranks",
    .scope = SCOPE_CLUSTER,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_INFO,
    .run = run,
    .describe = describe,
};
