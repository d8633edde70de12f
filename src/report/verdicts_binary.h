/* A program's verdicts, as JSON and as text. */
#ifndef RANKTOP_REPORT_VERDICTS_BINARY_H
#define RANKTOP_REPORT_VERDICTS_BINARY_H

#include <jansson.h>
#include <stdio.h>

#include "binary/verdicts.h"

json_t *verdicts_json(const struct verdicts *verdicts);
/* `lacking` is the number of nodes on which one of its libraries is missing. */
void verdicts_print(FILE *out, const struct verdicts *verdicts, size_t lacking);

#endif
