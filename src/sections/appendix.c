/* Sections: what was not checked, and the versions of the software. */
#include <string.h>

#include "checks/table.h"
#include "config.h"
#include "sections/brief.h"
#include "util/alloc.h"

enum { MOST_SYSTEMS = 8, SHORT_COLS = 66 };

static const struct cluster *cluster_of(const struct subject *subject)
{
    return subject->analysis ? subject->analysis->cluster : subject->runs->cluster;
}

void not_checked_show(struct page *page, const struct cluster *cluster,
                      const struct check_settings *settings, bool is_short)
{
    const char *reasons[MAX_CHECKS] = { NULL };
    for (size_t i = 0; checks[i]; i++)
        reasons[i] = verdict_not_checked(cluster, settings, checks[i]);
    for (size_t first = 0; checks[first]; first++) {
        const char *reason = reasons[first];
        AUTO_CLEAR(buffer_clear) struct buffer ids = { 0 };
        for (size_t i = first; reason && checks[i]; i++) {
            if (reasons[i] && (is_short || strcmp(reasons[i], reason) == 0)) {
                buffer_append(&ids, ", ", "%s", checks[i]->id);
                reasons[i] = NULL;
            }
        }
        if (reason && is_short)
            page_line(page, 0, "not checked: %s", text_shorten(ids.data, SHORT_COLS).text);
        else if (reason)
            page_line(page, 0, "%s: %s.", ids.data, reason);
    }
}

static void show_not_checked(struct page *page, const struct subject *subject)
{
    const struct cluster *cluster = cluster_of(subject);
    if (page->format != FORMAT_HTML)
        return;
    page_heading(page, "Not checked");
    not_checked_show(page, cluster,
                     subject->analysis ? &subject->analysis->settings.checks
                                       : &(struct check_settings){ 0 },
                     false);
    AUTO_CLEAR(index_list_clear) struct index_list lost = { 0 };
    for (size_t i = 0; subject->analysis && i < cluster->count; i++)
        if (cluster->nodes[i].link.state != NODE_UP)
            index_list_add(&lost, i);
    if (lost.count)
        page_line(page, 0, "Out of sight: %s (%s).",
                  cluster_names(cluster, lost.items, lost.count).text,
                  node_down_reason(&cluster->nodes[lost.items[0]]));
    if (page->heading)
        page_line(page, 0, "Every check that applies has run.");
}

static const char *or_unknown(const char *text)
{
    return text ? text : "?";
}

static char *system_text(const struct cluster *cluster, const struct node *node)
{
    const struct system_info *system = &node->machine.system;
    const char *mpi = node->ranks.count
                          ? ranks_mpi_library(cluster->rules.registry, node->ranks.items->process)
                          : NULL;
    return alloc_printf("%s, %s, kernel %s, glibc %s%s%s",
                        or_unknown(node->machine.topo->cpu->short_model), or_unknown(system->os),
                        or_unknown(system->kernel), or_unknown(system->glibc), mpi ? ", " : "",
                        mpi ? basename(mpi) : "");
}

static void show_versions(struct page *page, const struct subject *subject)
{
    const struct cluster *cluster = cluster_of(subject);
    struct {
        char *text;
        struct index_list nodes;
    } systems[MOST_SYSTEMS] = { 0 };
    if (page->format != FORMAT_HTML)
        return;
    page_heading(page, "Versions");
    for (size_t i = 0; i < cluster->count; i++) {
        AUTO_FREE char *text =
            cluster->nodes[i].machine.topo ? system_text(cluster, &cluster->nodes[i]) : NULL;
        size_t at = 0;
        while (text && at < MOST_SYSTEMS && systems[at].text && strcmp(systems[at].text, text) != 0)
            at++;
        if (!text || at == MOST_SYSTEMS)
            continue;
        alloc_replace(&systems[at].text, text);
        index_list_add(&systems[at].nodes, i);
    }
    for (size_t at = 0; at < MOST_SYSTEMS && systems[at].text; at++) {
        page_line(page, 0, "%s: %s",
                  cluster_names(cluster, systems[at].nodes.items, systems[at].nodes.count).text,
                  systems[at].text);
        free(systems[at].text);
        index_list_clear(&systems[at].nodes);
    }
    page_sentence(page, 0, ROLE_MUTED, alloc_string("Made by " PACKAGE_STRING "."));
}

const struct section not_checked_section = { .show = show_not_checked };
const struct section versions_section = { .show = show_versions };
