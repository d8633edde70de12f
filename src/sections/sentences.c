/* Sentences that pages and views both say. */
#include "sections/sentences.h"

#include <string.h>

#include "model/activity.h"
#include "model/hidden.h"
#include "symbols/module.h"
#include "util/alloc.h"

enum { MAX_RANKS_COLS = 24 };

struct label node_age_text(const struct cluster *cluster, const struct node *node)
{
    return text_duration((double)(cluster->now - node->sample.time) / 1000);
}

char *node_status_text(const struct cluster *cluster, const struct node *node)
{
    switch (node->link.state) {
    case NODE_CONNECTING:
        return alloc_printf("%s (%s)",
                            node->machine.identity ? "reading its topology" : "connecting",
                            text_duration((double)cluster->now / 1000).text);
    case NODE_DOWN:
        return alloc_printf("down: %s", node->link.error);
    case NODE_STALE:
        return alloc_printf("stale, %s old: %s", node_age_text(cluster, node).text,
                            node_down_reason(node));
    default:
        return NULL;
    }
}

const char *no_ranks_reason_text(const struct cluster *cluster)
{
    static const char *const hidden_texts[] = {
        [HIDDEN_BY_HIDEPID] =
            "No ranks found, but hidepid hides other users' and groups' processes.",
        [HIDDEN_BY_OWNER] =
            "Other users' processes (*) have no rank here: only they and root can read it.",
        [HIDDEN_BY_LOGIN] =
            "Ranks may be hidden: a busy process of yours names no job. Try --process NAME.",
        [HIDDEN_BY_GROUP] =
            "Ranks are hidden: the job runs under another group. Try --process NAME.",
        [HIDDEN_BY_PRIVILEGE] = "Ranks are hidden: the program has privileges. Try --process NAME.",
        [HIDDEN_BY_VARIABLES] =
            "Ranks are hidden: they have lost their variables. Try --process NAME.",
    };
    if (cluster->rules.process)
        return "No ranks found, and no process with the name given to --process.";
    enum hidden_cause surest = HIDDEN_NOTHING;
    EACH_NODE (node, cluster) {
        const enum hidden_cause cause = hidden_on(cluster, node).cause;
        surest = cause > surest ? cause : surest;
    }
    if (surest != HIDDEN_NOTHING)
        return hidden_texts[surest];
    return cluster->info->batch_job
               ? "The job runs no program on these nodes now."
               : "No ranks found. Start a job, or name its program with --process NAME.";
}

struct label cpu_time_text(const struct job_shares *shares, bool has_mpi)
{
    const struct label text = job_shares_text(shares);
    const bool says_something = *text.text && (has_mpi || shares->counts.samples[CODE_OPENMP] > 0);
    return says_something ? text_label("CPU time: %s", text.text) : (struct label){ "" };
}

static const char *why_no_stack(const struct placement *placement, const struct cluster *cluster,
                                bool is_replay)
{
    const struct node *node = &cluster->nodes[placement->parts->node];
    const char *reason = activity_not_sampled(cluster, node);
    if (is_replay)
        return "none was recorded at this time";
    if (!module_is_supported())
        return MODULE_UNSUPPORTED;
    if (node->machine.topo && !text_matches(node->machine.topo->cpu->machine,
                                            (const char *const[]){ "x86_64", "aarch64", NULL }))
        return "native stacks can be read only on x86-64 and aarch64";
    return reason ? reason : "none has come yet";
}

char *missing_stacks_text(const struct stack_tree *tree, const struct placement *placement,
                          const struct cluster *cluster, bool is_replay)
{
    if (!tree->missing.count && tree->python_failure)
        return alloc_printf(
            "no frames of Python: %s",
            tree->python_failure == PYTHON_REFUSED
                ? "the kernel refuses to read its memory, as under kernel.yama.ptrace_scope=1"
                : "ranktop reads CPython 3.6 to 3.14, and has found none of those running");
    if (!tree->missing.count && tree->lacks_samples)
        return alloc_printf("no stack of a thread that runs: %s",
                            why_no_stack(placement, cluster, false));
    if (!tree->missing.count)
        return NULL;
    return alloc_printf("no stack of %s %s: %s",
                        text_plural(tree->missing.count, job_noun(placement->job)).text,
                        number_list_label(&tree->missing, MAX_RANKS_COLS).text,
                        why_no_stack(placement, cluster, is_replay));
}
