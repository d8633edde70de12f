/* Section: the nodes compared. The answer comes first, then what to do, and then the table. */
#include "draw/compare_table.h"
#include "sections/section.h"

static json_t *data(const struct subject *subject)
{
    const struct analysis *analysis = subject->analysis;
    const struct cluster *cluster = analysis->cluster;
    const struct comparison *comparison = analysis->hardware.comparison;
    json_t *classes = json_array(), *advice = json_array();
    EACH_ITEM (struct arch_class, class, comparison->classes, comparison->class_count) {
        json_t *names = json_array();
        for (size_t i = 0; i < class->count; i++)
            json_array_append_new(
                names,
                data_text(cluster->nodes[comparison_node(comparison, class->members[i])].name));
        json_array_append_new(
            classes, json_pack("{so so}", "nodes", names, "hosts", data_text(class->hosts)));
    }
    for (size_t i = 0; i < comparison->advice_count; i++)
        json_array_append_new(advice, data_text(comparison->advice[i]));
    const struct node *front = cluster->front_end;
    return json_pack("{so s{so so} s{ss? ss?} so}", "classes", classes, "front_end", "name",
                     data_text(front ? front->name : NULL), "arch",
                     front ? data_arch(front) : json_null(), "common", "level",
                     comparison->isa_version, "march", comparison->march, "advice", advice);
}

static void show_answer(struct page *page, const struct analysis *analysis)
{
    const struct comparison *comparison = analysis->hardware.comparison;
    const size_t read = comparison->compared.nodes.count, all = analysis->cluster->count;
    size_t odd = 0, unknown = all - read;
    for (size_t i = 0; i < read; i++) {
        odd += comparison->odd[i];
        unknown += !comparison->known[comparison->class_of[i]];
    }
    if (odd)
        page_line(page, 0, "The instruction set of %zu of %s differs from that of the rest.", odd,
                  text_count(all, "node").text);
    else if (unknown)
        page_line(page, 0, "The instruction set of %zu of %s is unknown.", unknown,
                  text_count(all, "node").text);
    else if (all > 1)
        page_line(page, 0, "Code built on one of the %zu nodes should run on all.", all);
    else
        page_line(page, 0, "There is one node to compare with the front end.");
}

/* `heading` may be NULL. */
static void show_findings(struct page *page, const struct findings *findings,
                          enum check_topic topic, const char *heading)
{
    EACH_FINDING (finding, findings) {
        if (finding->check->topic != topic)
            continue;
        if (heading) {
            page_gap(page);
            page_line(page, 0, "%s", heading);
        }
        heading = NULL;
        page_notice(page, (struct notice){ finding, .when = "" });
    }
}

static void show_table(struct page *page, const struct subject *subject)
{
    const struct comparison *comparison = subject->analysis->hardware.comparison;
    const struct compare_table table = { comparison, .cursor = SIZE_MAX,
                                         .all_rows = subject->all_rows,
                                         .has_verdict = subject->verdicts };
    struct canvas canvas = canvas_create(compare_table_size(&table), page->ascii);
    compare_table_paint(region_of(&canvas), &table, 0);
    page_gap(page);
    page_picture(page, canvas);
    for (size_t c = 0; c < comparison->class_count; c++)
        page_line(page, 0, "%s: %s", comparison->classes[c].label, comparison->classes[c].hosts);
    for (size_t i = comparison->action_count; i < comparison->advice_count; i++)
        page_line(page, 0, "%s", comparison->advice[i]);
}

/* The verdict on a program, which comes before, takes the place of the answer. */
static void show(struct page *page, const struct subject *subject)
{
    const struct comparison *comparison = subject->analysis->hardware.comparison;
    const struct findings *findings = &subject->analysis->engine.findings;
    const struct verdicts *verdicts = subject->verdicts;
    const bool is_wrong =
        verdicts ? verdicts->fails || findings_position(findings, "library-missing") >= 0
                 : findings_warnings(findings) > 0;
    if (comparison->class_count && !verdicts)
        show_answer(page, subject->analysis);
    show_findings(page, findings, verdicts ? ABOUT_BINARY : ABOUT_MACHINES, NULL);
    if (!comparison->class_count)
        return;
    if (comparison->action_count) {
        page_gap(page);
        page_line(page, 0, "%s", is_wrong ? "What to do:" : "When you build:");
    }
    for (size_t i = 0; i < comparison->action_count; i++)
        page_line(page, 0, "%s", comparison->advice[i]);
    show_table(page, subject);
    if (verdicts)
        show_findings(page, findings, ABOUT_MACHINES, "About the nodes, whatever the program:");
}

const struct section comparison_section = { data, show };
