/* A page: sentences, findings, tables, pictures and graphs, one after the other. Whoever fills it
 * does not know the format. Its renderer prints each block as it comes, or leaves it out. */
#ifndef RANKTOP_PAGE_PAGE_H
#define RANKTOP_PAGE_PAGE_H

#include <stdio.h>

#include "draw/columns.h"
#include "findings/verdict.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_SVG, FORMAT_HTML };

enum { PAGE_COLS = 80, GRAPH_COLS = 96, GRAPH_SCALE_COLS = 10, GRAPH_PAGE_COLS = 110 };

struct graph {
    const char *title;
    struct label top; /* what its full height stands for */
    int style;
    double seconds;             /* for its full width */
    float percents[GRAPH_COLS]; /* of that height, or NAN */
};

/* A finding on a page. */
struct notice {
    const struct finding *finding;
    int indent;
    const char *when; /* " from 3s to 9s", or "" */
    size_t number;    /* by which a graph refers to it, or 0 */
    bool shares_fix;  /* with the next one, which shows it */
};

/* Set the first six, and zero the rest. */
struct page {
    FILE *out; /* NULL, for text only, to count its lines */
    enum format format;
    int cols; /* for pictures and tables */
    bool ascii;
    enum depth depth;
    int text_cols; /* at which sentences are wrapped */

    const struct column *columns; /* of the table that rows go to; borrowed */
    size_t column_count;
    size_t lines;            /* of text, or blocks of HTML, so far */
    const char *heading;     /* for HTML to show before the next block, or NULL */
    const char *closing;     /* the tags that end its open block, or NULL */
    struct canvas *canvases; /* what SVG keeps until its size is known */
    size_t canvas_count;
};

/* A member is NULL where the format has no such block. */
struct renderer {
    void (*line)(struct page *page, int indent, int style, const char *text);
    void (*notice)(struct page *page, const struct notice *notice);
    void (*titles)(struct page *page);
    void (*row)(struct page *page, const struct value *values);
    void (*picture)(struct page *page, struct canvas canvas);
    void (*graph)(struct page *page, const struct graph *graph);
    void (*finish)(struct page *page);
    /* Without these two, they are lines. */
    void (*verdict)(struct page *page, const struct job_verdict *verdict,
                    const struct account *account);
    void (*fixed_line)(struct page *page, int last_col, const char *text);
};

extern const struct renderer text_renderer, json_renderer, csv_renderer, svg_renderer,
    html_renderer;

/* For a renderer that shows a table as lines of aligned text. */
void page_titles_as_line(struct page *page);
void page_row_as_line(struct page *page, const struct value *values);

/* Control characters in a line are made harmless. */
void page_line(struct page *page, int indent, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void page_sentence(struct page *page, int indent, int style, char *text); /* frees the text */
void page_fixed_line(struct page *page, const char *text); /* to be copied, and so never wrapped */
void page_gap(struct page *page);
void page_heading(struct page *page, const char *title); /* which is kept, and only HTML shows */
void page_verdict(struct page *page, const char *before, const struct job_verdict *verdict,
                  const struct account *account);
void page_notice(struct page *page, struct notice notice);
/* Findings with the same fix come together, and it is shown once. Shows at most `most` fixes, and
 * returns how many notices that takes; the rest are left at the end of the array. */
size_t page_notices(struct page *page, struct notice *notices, size_t count, size_t most);
int page_verdict_style(enum verdict_state state);
void page_table(struct page *page, const struct column *columns, size_t count);
void page_titles(struct page *page);
void page_row(struct page *page, const struct value *values);
void page_picture(struct page *page, struct canvas canvas); /* takes the canvas over */
bool page_has_graphs(const struct page *page);
void page_graph(struct page *page, const struct graph *graph);
void page_finish(struct page *page);

#endif
