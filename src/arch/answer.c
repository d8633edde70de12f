/* Whether code that is built on one machine runs on the nodes. */
#include "arch/answer.h"

#include "util/alloc.h"

size_t answer_usual_builder(const struct comparison *comparison)
{
    const size_t front = comparison->class_count;
    return front < comparison->columns && comparison->known[front] ? front : 0;
}

size_t answer_failing_nodes(const struct comparison *comparison, size_t builder)
{
    size_t count = 0;
    for (size_t c = 0; c < comparison->class_count; c++)
        if (isa_fails_on(comparison_first(comparison, builder)->isa,
                         comparison_first(comparison, c)->isa))
            count += comparison->classes[c].count;
    return count;
}

static struct label all_nodes_text(size_t count)
{
    return count > 2 ? text_label("all %zu nodes", count)
                     : text_label(count == 2 ? "both nodes" : "the node");
}

char *answer_text(const struct comparison *comparison, size_t builder)
{
    const struct compared_node *home = comparison_first(comparison, builder);
    const size_t all = comparison->compared.nodes.count,
                 failing = answer_failing_nodes(comparison, builder);
    const bool is_here = builder == comparison->class_count;
    const char *title =
        home->profile.cpu->title ? home->profile.cpu->title : home->profile.cpu->short_model;
    const struct label where =
        text_label(is_here ? "here (%s%s%s)" : "on one node (%s%s%s)", home->profile.name,
                   title ? ", " : "", title ? title : "");
    size_t unknown = 0, newer = 0;
    for (size_t c = 0; c < comparison->class_count; c++) {
        unknown += comparison->known[c] ? 0 : comparison->classes[c].count;
        newer += answer_failing_nodes(comparison, c) ||
                 isa_fails_on(comparison_first(comparison, c)->isa, home->isa);
    }
    if (failing)
        return alloc_printf("Code built %s with %s=native may crash on %zu of %s.", where.text,
                            isa_option(home->isa), failing, text_count(all, "node").text);
    if (unknown)
        return alloc_printf("The instruction set of %zu of %s is unknown.", unknown,
                            text_count(all, "node").text);
    if (newer)
        return alloc_printf(
            "Code built %s should run on %s, but code built on a newer one may not.", where.text,
            all_nodes_text(all).text);
    return is_here
               ? alloc_printf(
                     "This machine (%s) and %s have the same instruction set: build anywhere.",
                     home->profile.name, all_nodes_text(all).text)
               : alloc_printf("Code built on any node should run on %s.", all_nodes_text(all).text);
}
