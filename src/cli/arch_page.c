/* The page that `arch` prints. */
#include "cli/arch_page.h"

#include "draw/compare_table.h"
#include "report/plain.h"
#include "ui/print.h"

static void print_answer(FILE *out, const struct analysis *analysis)
{
    const struct comparison *comparison = analysis->hardware.comparison;
    const size_t read = comparison->compared.nodes.count, all = analysis->cluster->count;
    size_t odd = 0, unknown = all - read;
    for (size_t i = 0; i < read; i++) {
        odd += comparison->odd[i];
        unknown += !comparison->known[comparison->class_of[i]];
    }
    if (odd)
        fprintf(out, "The instruction set of %zu of %s differs from that of the rest.\n", odd,
                text_count(all, "node").text);
    else if (unknown)
        fprintf(out, "The instruction set of %zu of %s is unknown.\n", unknown,
                text_count(all, "node").text);
    else if (all > 1)
        fprintf(out, "Code built on one of the %zu nodes should run on all.\n", all);
    else
        fprintf(out, "There is one node to compare with the front end.\n");
}

/* `heading` comes before the first. */
static void print_findings(FILE *out, const struct findings *findings, enum check_topic topic,
                           const char *heading)
{
    for (size_t i = 0; i < findings->count; i++) {
        if (findings->items[i]->check->topic != topic)
            continue;
        fputs(heading, out);
        heading = "";
        plain_finding(out, findings->items[i]);
    }
}

static void print_table(FILE *out, const struct arch_page *page, enum depth depth)
{
    const struct comparison *comparison = page->analysis->hardware.comparison;
    const struct compare_table table = { comparison, .cursor = SIZE_MAX, .all_rows = page->all_rows,
                                         .has_verdict = page->has_verdict };
    struct canvas canvas = canvas_create(compare_table_size(&table), page->ascii);
    compare_table_paint(region_of(&canvas), &table, 0);
    fputc('\n', out);
    print_text(out, &canvas, depth);
    canvas_destroy(&canvas);
    for (size_t c = 0; c < comparison->class_count; c++)
        fprintf(out, "%s: %s\n", comparison->classes[c].label, comparison->classes[c].hosts);
    for (size_t i = comparison->action_count; i < comparison->advice_count; i++)
        fprintf(out, "%s\n", comparison->advice[i]);
}

void arch_page_print(FILE *out, const struct arch_page *page, enum depth depth)
{
    const struct comparison *comparison = page->analysis->hardware.comparison;
    const struct findings *findings = &page->analysis->engine.findings;
    if (comparison->class_count && !page->has_verdict)
        print_answer(out, page->analysis);
    print_findings(out, findings, page->has_verdict ? ABOUT_BINARY : ABOUT_MACHINES, "");
    if (!comparison->class_count)
        return;
    if (comparison->action_count)
        fputs((page->has_verdict ? page->fails : findings_warnings(findings) > 0)
                  ? "\nWhat to do:\n"
                  : "\nWhen you build:\n",
              out);
    for (size_t i = 0; i < comparison->action_count; i++)
        fprintf(out, "%s\n", comparison->advice[i]);
    print_table(out, page, depth);
    if (page->has_verdict)
        print_findings(out, findings, ABOUT_MACHINES, "\nAbout the nodes, whatever the program:\n");
}
