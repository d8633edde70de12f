/* A page as text. */

#include "draw/print.h"
#include "page/page.h"
#include "util/alloc.h"

static void print_line(struct page *page, int indent, int style, const char *text)
{
    (void)style;
    fprintf(page->out, "%*s%s\n", indent, "", text);
}

static void print_notice(struct page *page, const struct notice *notice)
{
    const struct finding *finding = notice->finding;
    page_line(page, notice->indent, "%s [%s]%s: %s%s", severity_names[finding->severity],
              finding->id, notice->when, finding->message, finding_cost_text(finding).text);
    page_line(page, notice->indent + 2, "fix: %s", finding->fix);
}

static void print_picture(struct page *page, struct canvas canvas)
{
    print_text(page->out, &canvas, page->depth);
    canvas_destroy(&canvas);
}

const struct renderer text_renderer = { print_line, print_notice, page_titles_as_line,
                                        page_row_as_line, .picture = print_picture };
