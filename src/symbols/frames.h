/* Names the calls of a stack as the programmer knows them. */
#ifndef RANKTOP_SYMBOLS_FRAMES_H
#define RANKTOP_SYMBOLS_FRAMES_H

#include "symbols/unwinder.h"

/* The line of a `frames` message for a `stack` message. The caller frees it. */
char *frames_line(const struct message *message, const struct trace *trace);

#endif
