/* The trees of the nodes as pictures, the worst first, with alike nodes folded. */
#ifndef RANKTOP_SECTIONS_TREES_H
#define RANKTOP_SECTIONS_TREES_H

#include "findings/analysis.h"
#include "page/page.h"

/* The trees of a run, as they were when it showed most. Zeroed has none. */
struct kept_trees {
    struct canvas *canvases;
    size_t count, left_out;
    int64_t time;
    size_t ranks, warnings;
};

void trees_show(struct page *page, const struct analysis *analysis, bool is_plan, bool folds);

void kept_trees_update(struct kept_trees *trees,
                       const struct analysis *analysis); /* after each interval */
void kept_trees_show(struct page *page, const struct kept_trees *trees);
void kept_trees_clear(struct kept_trees *trees);

#endif
