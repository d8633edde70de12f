/* Section: the nodes compared. The answer comes first, then what to do, and then the table. */
#include "arch/answer.h"
#include "draw/class_table.h"
#include "draw/compare_table.h"
#include "sections/brief.h"
#include "sections/section.h"
#include "util/alloc.h"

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
    const size_t builder = answer_usual_builder(comparison), all = analysis->cluster->count,
                 unread = all - comparison->compared.nodes.count;
    if (unread)
        page_sentence(page, 0, STYLE_BOLD,
                      alloc_printf("The instruction set of %zu of %s is unknown. Of the others:",
                                   unread, text_count(all, "node").text));
    page_sentence(page, 0,
                  (answer_failing_nodes(comparison, builder) ? ROLE_WARNING : ROLE_TEXT) |
                      STYLE_BOLD,
                  answer_text(comparison, builder));
}

static void show_classes(struct page *page, const struct comparison *comparison, bool has_program)
{
    enum { MOST_CLASSES = 100 };
    struct canvas canvas = canvas_create(
        (struct size){ 1 + int_min((int)comparison->class_count, MOST_CLASSES), page->cols },
        page->ascii);
    class_table_paint(region_of(&canvas), comparison,
                      has_program ? SIZE_MAX : answer_usual_builder(comparison), 0, SIZE_MAX);
    page_gap(page);
    page_picture(page, canvas);
}

static void show_advice(struct page *page, const char *advice)
{
    if (*advice == '#')
        page_fixed_line(page, advice);
    else
        page_line(page, 0, "%s", advice);
}

/* `heading` may be NULL. */
static void show_findings(struct page *page, const struct findings *findings,
                          enum check_topic topic, const char *heading)
{
    struct findings chosen = { 0 };
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i]->check->topic == topic)
            *ARRAY_PUSH(chosen.items, chosen.count) = findings->items[i];
    if (chosen.count && heading) {
        page_gap(page);
        page_line(page, 0, "%s", heading);
    }
    findings_show(page, &chosen, SIZE_MAX);
    free(chosen.items);
}

static void show_table(struct page *page, const struct subject *subject)
{
    const struct comparison *comparison = subject->analysis->hardware.comparison;
    const struct compare_table table = { comparison, answer_usual_builder(comparison),
                                         .cursor = SIZE_MAX, .all_rows = subject->all_rows,
                                         .has_verdict = subject->verdicts };
    struct canvas canvas = canvas_create(compare_table_size(&table), page->ascii);
    compare_table_paint(region_of(&canvas), &table, 0);
    page_gap(page);
    page_picture(page, canvas);
    for (size_t c = 0; c < comparison->class_count; c++)
        page_line(page, 0, "%s: %s", comparison->classes[c].label, comparison->classes[c].hosts);
    for (size_t i = comparison->action_count; i < comparison->advice_count; i++)
        show_advice(page, comparison->advice[i]);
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
    show_findings(page, findings, ABOUT_BINARY, NULL);
    if (!comparison->class_count)
        return;
    if (comparison->action_count) {
        page_gap(page);
        page_line(page, 0, "%s", is_wrong ? "What to do:" : "When you build:");
    }
    for (size_t i = 0; i < comparison->action_count; i++)
        show_advice(page, comparison->advice[i]);
    show_classes(page, comparison, verdicts);
    show_findings(page, findings, ABOUT_MACHINES,
                  verdicts ? "About the nodes, whatever the program:" : "What differs:");
    if (!verdicts || subject->all_rows)
        show_table(page, subject);
}

static void show_if_unlike(struct page *page, const struct subject *subject)
{
    const struct comparison *comparison = subject->analysis->hardware.comparison;
    page_heading(page, "Hardware");
    if (comparison->class_count > 1)
        show_classes(page, comparison, true);
}

const struct section classes_section = { .show = show_if_unlike };
const struct section comparison_section = { data, show };
