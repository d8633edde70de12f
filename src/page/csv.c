/* A page's table as CSV. */
#include <string.h>

#include "page/page.h"

/* A spreadsheet takes a field that starts with one of = + - @ for a formula, even in quotes. */
static void print_field(FILE *out, const char *text)
{
    const bool formula = *text && strchr("=+-@", text[strspn(text, " ")]);
    const bool quoted = formula || strpbrk(text, "\",; ");
    fprintf(out, "%s%s", quoted ? "\"" : "", formula ? "'" : "");
    for (; *text; text++)
        fprintf(out, *text == '"' ? "\"%c" : "%c", *text);
    fputs(quoted ? "\"" : "", out);
}

static void print_titles(struct page *page)
{
    for (size_t i = 0; i < page->column_count; i++)
        fprintf(page->out, "%s%c", page->columns[i].id, i + 1 < page->column_count ? ',' : '\n');
}

static void print_row(struct page *page, const struct value *values)
{
    for (size_t i = 0; i < page->column_count; i++) {
        if (values[i].text)
            print_field(page->out, values[i].text);
        else if (!isnan(values[i].number))
            fprintf(page->out, "%.*f", values[i].unit == UNIT_PERCENT ? 2 : 0, values[i].number);
        fputc(i + 1 < page->column_count ? ',' : '\n', page->out);
    }
}

const struct renderer csv_renderer = { .titles = print_titles, .row = print_row };
