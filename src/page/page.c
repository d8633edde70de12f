/* Hands the blocks of a page to its renderer. */
#include "page/page.h"

#include <stdarg.h>
#include <stdlib.h>

#include "util/alloc.h"
#include "util/buffer.h"

static const struct renderer *const renderers[] = { [FORMAT_TEXT] = &text_renderer,
                                                    [FORMAT_JSON] = &json_renderer,
                                                    [FORMAT_CSV] = &csv_renderer,
                                                    [FORMAT_SVG] = &svg_renderer };

void page_sentence(struct page *page, int indent, int style, char *text)
{
    if (renderers[page->format]->line)
        renderers[page->format]->line(page, indent, style, text_clean(text));
    free(text);
}

void page_line(struct page *page, int indent, const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    page_sentence(page, indent, ROLE_TEXT,
                  alloc_check(vasprintf(&text, format, args) < 0 ? NULL : text));
    va_end(args);
}

void page_gap(struct page *page)
{
    page_line(page, 0, "%s", "");
}

void page_table(struct page *page, const struct column *columns, size_t count)
{
    page->columns = columns;
    page->column_count = count;
}

void page_notice(struct page *page, struct notice notice)
{
    if (renderers[page->format]->notice)
        renderers[page->format]->notice(page, &notice);
}

void page_titles(struct page *page)
{
    if (renderers[page->format]->titles)
        renderers[page->format]->titles(page);
}

void page_row(struct page *page, const struct value *values)
{
    if (renderers[page->format]->row)
        renderers[page->format]->row(page, values);
}

/* A value that is too wide pushes the rest to the right. No line ends in a space. */
void page_row_as_line(struct page *page, const struct value *values)
{
    struct buffer line = { 0 };
    int spaces = 0;
    for (size_t i = 0; i < page->column_count; i++) {
        const struct column *column = &page->columns[i];
        AUTO_FREE char *text = values ? value_shown(&values[i], column)
                                      : alloc_string(column->title ? column->title : "");
        const int padding = int_max(column->cols - text_cols(text), 0);
        spaces += column->gap + (column->left ? 0 : padding);
        if (*text) {
            buffer_printf(&line, "%*s%s", spaces, "", text);
            spaces = 0;
        }
        spaces += column->left ? padding : 0;
    }
    page_sentence(page, 0, ROLE_TEXT, buffer_take(&line));
}

void page_titles_as_line(struct page *page)
{
    page_row_as_line(page, NULL);
}

void page_picture(struct page *page, struct canvas canvas)
{
    if (renderers[page->format]->picture)
        renderers[page->format]->picture(page, canvas);
    else
        canvas_destroy(&canvas);
}

bool page_has_graphs(const struct page *page)
{
    return renderers[page->format]->graph;
}

void page_graph(struct page *page, const struct graph *graph)
{
    if (page_has_graphs(page))
        renderers[page->format]->graph(page, graph);
}

void page_finish(struct page *page)
{
    if (renderers[page->format]->finish)
        renderers[page->format]->finish(page);
    fflush(page->out);
}
