/* The picture that `report` prints: every node's tree, then the jobs and findings. */
#ifndef RANKTOP_UI_SHEET_H
#define RANKTOP_UI_SHEET_H

#include <stdio.h>

#include "analysis/analysis.h"
#include "ui/canvas.h"

struct sheet {
    const struct analysis *analysis;
    int cols;
    bool ascii;
    bool unloaded; /* a plan: there is no load to show */
};

/* The trees alone: as text, jobs and findings are better left unwrapped. */
void sheet_print_text(FILE *out, const struct sheet *sheet, enum depth depth);
void sheet_print_svg(FILE *out, const struct sheet *sheet);

#endif
