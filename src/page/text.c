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
    page_line(page, notice->indent, "%s [%s]%s: %s", severity_names[finding->severity], finding->id,
              notice->when, finding->message);
    page_line(page, notice->indent + 2, "fix: %s", finding->fix);
}

/* A value that is too wide pushes the rest to the right. No line ends in a space. */
static void print_row(struct page *page, const struct value *values)
{
    int spaces = 0;
    for (size_t i = 0; i < page->column_count; i++) {
        const struct column *column = &page->columns[i];
        AUTO_FREE char *text = values ? value_shown(&values[i], column)
                                      : alloc_string(column->title ? column->title : "");
        const int padding = int_max(column->cols - text_cols(text), 0);
        spaces += column->gap + (column->left ? 0 : padding);
        if (*text) {
            fprintf(page->out, "%*s%s", spaces, "", text_clean(text));
            spaces = 0;
        }
        spaces += column->left ? padding : 0;
    }
    fputc('\n', page->out);
}

static void print_titles(struct page *page)
{
    print_row(page, NULL);
}

static void print_picture(struct page *page, struct canvas canvas)
{
    print_text(page->out, &canvas, page->depth);
    canvas_destroy(&canvas);
}

const struct renderer text_renderer = { print_line, print_notice, print_titles, print_row,
                                        .picture = print_picture };
