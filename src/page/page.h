/* A page: sentences, findings, tables, pictures and graphs, one after the other. Whoever fills it
 * does not know the format. Its renderer prints each block as it comes, or leaves it out. */
#ifndef RANKTOP_PAGE_PAGE_H
#define RANKTOP_PAGE_PAGE_H

#include <stdio.h>

#include "draw/columns.h"
#include "findings/finding.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_SVG };

enum { PAGE_COLS = 80, GRAPH_COLS = 96, GRAPH_SCALE_COLS = 10, GRAPH_PAGE_COLS = 110 };

struct graph {
    const char *title;
    struct label top; /* what its full height stands for */
    int style;
    float percents[GRAPH_COLS]; /* of that height, or NAN */
};

/* A finding on a page. */
struct notice {
    const struct finding *finding;
    int indent;
    const char *when; /* " from 3s to 9s", or "" */
    size_t number;    /* by which a graph refers to it, or 0 */
};

/* Set the first five, and zero the rest. */
struct page {
    FILE *out;
    enum format format;
    int cols; /* for pictures. Text is not wrapped, so that it can be searched */
    bool ascii;
    enum depth depth;

    const struct column *columns; /* of the table that rows go to; borrowed */
    size_t column_count;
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
};

extern const struct renderer text_renderer, json_renderer, csv_renderer, svg_renderer;

/* For a renderer that shows a table as lines of aligned text. */
void page_titles_as_line(struct page *page);
void page_row_as_line(struct page *page, const struct value *values);

/* Control characters in a line are made harmless. */
void page_line(struct page *page, int indent, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void page_sentence(struct page *page, int indent, int style, char *text); /* frees the text */
void page_gap(struct page *page);
void page_notice(struct page *page, struct notice notice);
void page_table(struct page *page, const struct column *columns, size_t count);
void page_titles(struct page *page);
void page_row(struct page *page, const struct value *values);
void page_picture(struct page *page, struct canvas canvas); /* takes the canvas over */
bool page_has_graphs(const struct page *page);
void page_graph(struct page *page, const struct graph *graph);
void page_finish(struct page *page);

#endif
