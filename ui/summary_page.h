/* A run's summary as one picture. */
#ifndef RANKTOP_UI_SUMMARY_PAGE_H
#define RANKTOP_UI_SUMMARY_PAGE_H

#include <stdio.h>

#include "summary/summary.h"

void summary_page_print_svg(FILE *out, const struct summary *summary,
                            const struct cluster *cluster);

#endif
