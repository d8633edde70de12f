/* A page as one file of HTML, which loads nothing and has no script. */
#include <math.h>
#include <string.h>

#include "draw/print.h"
#include "findings/fix_pieces.h"
#include "page/html_style.h"
#include "page/page.h"
#include "util/alloc.h"

static void put_text(struct page *page, const char *text)
{
    AUTO_FREE char *clean = text_clean(alloc_string(text));
    for (const char *at = clean; *at; at++)
        fprintf(page->out, strchr("<>&\"'", *at) ? "&#%d;" : "%c", *at);
}

static void put_element(struct page *page, const char *tag, const char *class, const char *text)
{
    fprintf(page->out, *class ? "<%s class=\"%s\">" : "<%s>", tag, class);
    put_text(page, text);
    fprintf(page->out, "</%s>\n", tag);
}

static void start_page(struct page *page, const char *title)
{
    if (page->lines++)
        return;
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
          "'unsafe-inline'\">\n",
          page->out);
    put_element(page, "title", "", title);
    fprintf(page->out, "<style>\n%s</style>\n</head>\n<body>\n<main>\n", html_style);
}

static void end_block(struct page *page)
{
    if (page->closing)
        fputs(page->closing, page->out);
    page->closing = NULL;
}

static void start_block(struct page *page)
{
    start_page(page, "ranktop");
    end_block(page);
    if (page->heading)
        put_element(page, "h2", "", page->heading);
    page->heading = NULL;
}

static void put_line(struct page *page, int indent, int style, const char *text)
{
    const int role = style & STYLE_ROLE;
    if (!*text)
        return;
    start_block(page);
    put_element(page, "p",
                text_label("%s%s%s",
                           role == ROLE_WARNING ? "bad"
                           : role == ROLE_GOOD  ? "good"
                           : role == ROLE_MUTED ? "muted"
                                                : "line",
                           style & STYLE_BOLD ? " bold" : "", indent ? " in" : "")
                    .text,
                text);
}

static void put_fixed_line(struct page *page, int last_col, const char *text)
{
    (void)last_col;
    start_block(page);
    put_element(page, "pre", "", text);
}

static void put_account(struct page *page, const struct account *account)
{
    const struct account_thirds thirds = account_thirds(account);
    AUTO_FREE char *parts = account_text(account);
    fprintf(page->out,
            "<div class=\"bar\"><i class=\"work\" style=\"width:%.1f%%\"></i><i class=\"waiting\" "
            "style=\"width:%.1f%%\"></i></div>\n"
            "<p class=\"key\"><span><i class=\"work\"></i>%.0f%% %s</span> <span><i "
            "class=\"waiting\"></i>%.0f%% waiting</span> <span><i></i>%.0f%% unused</span></p>\n<p "
            "class=\"muted\">Core time: ",
            thirds.work, thirds.waiting, thirds.work, thirds.work_word, thirds.waiting,
            thirds.unused);
    put_text(page, parts);
    fputs("</p>\n", page->out);
}

static void put_verdict(struct page *page, const struct job_verdict *verdict,
                        const struct account *account)
{
    AUTO_FREE char *title = alloc_printf("%s: %s", verdict_word(verdict).text, verdict->message);
    start_page(page, title);
    start_block(page);
    fputs("<h1>", page->out);
    put_element(page, "span",
                verdict->state < STATE_UNKNOWN ? "state sick"
                : verdict->state == STATE_OK   ? "state well"
                                               : "state",
                verdict_word(verdict).text);
    put_text(page, verdict->message);
    fputs("</h1>\n", page->out);
    if (account_total(account) > 0)
        put_account(page, account);
}

/* Findings that share a fix are in one card. */
static void put_notice(struct page *page, const struct notice *notice)
{
    static const char closing[] = "</section>\n";
    const struct finding *finding = notice->finding;
    if (page->closing != closing) {
        start_block(page);
        fprintf(page->out, "<section class=\"%s\">\n", severity_names[finding->severity]);
        page->closing = closing;
    }
    AUTO_FREE char *name = alloc_printf("%s [%s]%s.%s", severity_names[finding->severity],
                                        finding->id, notice->when, finding_cost_text(finding).text);
    put_element(page, "p", "", finding->message);
    put_element(page, "p", "muted small", name);
    if (notice->shares_fix)
        return;
    AUTO_CLEAR(fix_pieces_clear) struct fix_pieces pieces = fix_pieces_of(finding);
    for (size_t i = 0; i < pieces.count; i++)
        put_element(page, pieces.items[i].is_to_copy ? "pre" : "p", i ? "" : "fix",
                    pieces.items[i].text);
    end_block(page);
}

static void put_row(struct page *page, const struct value *values)
{
    static const char closing[] = "</table></div>\n";
    if (page->closing != closing || !values) {
        start_block(page);
        fputs("<div class=\"wide\"><table>\n", page->out);
        page->closing = closing;
    }
    fputs("<tr>", page->out);
    for (size_t i = 0; i < page->column_count; i++) {
        const struct column *column = &page->columns[i];
        AUTO_FREE char *text = values ? value_shown(&values[i], column)
                                      : alloc_string(column->title ? column->title : "");
        put_element(page, values ? "td" : "th",
                    column->wraps  ? "wraps"
                    : column->left ? ""
                                   : "right",
                    text);
    }
    fputs("</tr>\n", page->out);
}

static void put_titles(struct page *page)
{
    put_row(page, NULL);
}

static void put_picture(struct page *page, struct canvas canvas)
{
    start_block(page);
    fputs("<div class=\"wide picture\">", page->out);
    print_svg_inline(page->out, &canvas);
    fputs("</div>\n", page->out);
    canvas_destroy(&canvas);
}

static void put_graph(struct page *page, const struct graph *graph)
{
    start_block(page);
    fputs("<figure><figcaption>", page->out);
    put_element(page, "b", "", graph->title);
    put_element(
        page, "span", "muted",
        text_label("0 to %s, over %s", graph->top.text, text_duration(graph->seconds).text).text);
    fprintf(page->out,
            "</figcaption><svg role=\"img\" viewBox=\"0 0 %d 100\" "
            "preserveAspectRatio=\"none\"><path fill=\"#%06x\" d=\"",
            GRAPH_COLS, palette_rgb(palette_look(graph->style, DEPTH_256).foreground));
    for (int col = 0; col < GRAPH_COLS; col++)
        if (!isnan(graph->percents[col]))
            fprintf(page->out, "M%d 100V%.0fh1V100z", col,
                    fminf(fmaxf(100 - graph->percents[col], 0), 99));
    fputs("\"/></svg></figure>\n", page->out);
}

static void finish(struct page *page)
{
    page->heading = NULL;
    start_block(page);
    fputs("</main>\n</body>\n</html>\n", page->out);
}

const struct renderer html_renderer = { put_line, put_notice,  put_titles,
                                        put_row,  put_picture, put_graph,
                                        finish,   put_verdict, put_fixed_line };
