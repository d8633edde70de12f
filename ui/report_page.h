/* The page that `report` prints: every node's tree, then the jobs and findings. */
#ifndef RANKTOP_UI_REPORT_PAGE_H
#define RANKTOP_UI_REPORT_PAGE_H

#include <stdio.h>

#include "draw/palette.h"
#include "findings/analysis.h"

struct report_page {
    const struct analysis *analysis;
    int cols;
    bool ascii;
    bool is_plan; /* so there is no load to show */
};

/* The trees alone: as text, jobs and findings are better left unwrapped. */
void report_page_print_text(FILE *out, const struct report_page *page, enum depth depth);
void report_page_print_svg(FILE *out, const struct report_page *page);

#endif
