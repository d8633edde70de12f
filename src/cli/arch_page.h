/* The page that `arch` prints: the answer, what to do, and then the table. */
#ifndef RANKTOP_CLI_ARCH_PAGE_H
#define RANKTOP_CLI_ARCH_PAGE_H

#include <stdio.h>

#include "draw/palette.h"
#include "findings/analysis.h"

struct arch_page {
    const struct analysis *analysis;
    bool has_verdict; /* on a program: the caller has printed it, as the answer */
    bool fails;       /* that program, on some node */
    bool all_rows, ascii;
};

void arch_page_print(FILE *out, const struct arch_page *page, enum depth depth);

#endif
