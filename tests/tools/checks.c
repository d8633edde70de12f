/* Prints the table of checks, a finding a line: its id, a tab, and its severity. */
#include <stdio.h>

#include "checks/table.h"
#include "facts/check.h"

int main(void)
{
    for (const struct check *const *check = checks; *check; check++)
        if ((*check)->topic != ABOUT_EXPECTATION)
            printf("%s\t%s%s\n", (*check)->id,
                   (*check)->grading < GRADE_BY_COST ? severity_names[(*check)->severity]
                                                     : "by its cost",
                   (*check)->warns_in_arch ? ", but a warning in arch" : "");
    return 0;
}
