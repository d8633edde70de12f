/* Hands the blocks of a page to its renderer. */
#include "page/page.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/buffer.h"

static const struct renderer *const renderers[] = { [FORMAT_TEXT] = &text_renderer,
                                                    [FORMAT_JSON] = &json_renderer,
                                                    [FORMAT_CSV] = &csv_renderer,
                                                    [FORMAT_SVG] = &svg_renderer,
                                                    [FORMAT_HTML] = &html_renderer };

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

static void add_fixed_line(struct page *page, int last_col, char *text)
{
    if (!renderers[page->format]->fixed_line) {
        page_sentence(page, 0, ROLE_TEXT, text);
        return;
    }
    renderers[page->format]->fixed_line(page, last_col, text_clean(text));
    free(text);
}

void page_fixed_line(struct page *page, const char *text)
{
    add_fixed_line(page, 0, alloc_string(text));
}

void page_heading(struct page *page, const char *title)
{
    page->heading = title;
}

int page_verdict_style(enum verdict_state state)
{
    return (state < STATE_UNKNOWN ? ROLE_WARNING
            : state == STATE_OK   ? ROLE_GOOD
                                  : ROLE_TEXT) |
           STYLE_BOLD;
}

void page_verdict(struct page *page, const char *before, const struct job_verdict *verdict,
                  const struct account *account)
{
    if (renderers[page->format]->verdict) {
        renderers[page->format]->verdict(page, verdict, account);
        return;
    }
    AUTO_FREE char *parts = account_text(account);
    page_sentence(page, 0, page_verdict_style(verdict->state),
                  alloc_printf("%s%s: %s", before, verdict_word(verdict).text, verdict->message));
    if (*parts)
        page_line(page, 2, "core time: %s", parts);
}

static bool share_fix(const struct notice *a, const struct notice *b)
{
    return strcmp(a->finding->fix, b->finding->fix) == 0;
}

size_t page_notices(struct page *page, struct notice *notices, size_t count, size_t most)
{
    enum { MOST_MERGED = 8 };
    size_t shown = 0;
    for (size_t fixes = 0; shown < count && fixes < most; fixes++) {
        size_t end = shown + 1;
        for (size_t i = end; i < count && end < shown + MOST_MERGED; i++) {
            const struct notice later = notices[i];
            if (!share_fix(&notices[shown], &later))
                continue;
            memmove(&notices[end + 1], &notices[end], (i - end) * sizeof *notices);
            notices[end++] = later;
        }
        for (; shown < end; shown++) {
            notices[shown].shares_fix = shown + 1 < end;
            page_notice(page, notices[shown]);
        }
    }
    return shown;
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
    int spaces = 0, last_col = 0;
    for (size_t i = 0; i < page->column_count; i++) {
        const struct column *column = &page->columns[i];
        AUTO_FREE char *text = values ? value_shown(&values[i], column)
                                      : alloc_string(column->title ? column->title : "");
        const int padding = int_max(column->cols - text_cols(text), 0);
        spaces += column->gap + (column->left ? 0 : padding);
        if (*text && column->wraps)
            last_col = spaces + (line.len ? text_cols(line.data) : 0);
        if (*text) {
            buffer_printf(&line, "%*s%s", spaces, "", text);
            spaces = 0;
        }
        spaces += column->left ? padding : 0;
    }
    add_fixed_line(page, last_col, buffer_take(&line));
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
