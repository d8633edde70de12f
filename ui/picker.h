/* Lets the user pick one of some lines, on the whole terminal. */
#ifndef RANKTOP_UI_PICKER_H
#define RANKTOP_UI_PICKER_H

#include <stdbool.h>
#include <stddef.h>

struct picker {
    const char *question, *titles;
    char *const *lines;
    size_t count;
    bool ascii, colour, mouse;
};

/* Returns its index, or -1 if the user would rather quit. Without a usable terminal it is the last.
 */
int picker_run(const struct picker *picker);

#endif
