/* The first line of a recording. */
#ifndef RANKTOP_RECORDING_HEADER_H
#define RANKTOP_RECORDING_HEADER_H

#include "hosts/session_info.h"

char *header_text(const struct session_info *info); /* the caller frees it */
/* Returns the format, or -1. `line` is NULL if the file has no whole one. */
int header_read(const char *line, struct session_info *info, struct error *err);

#endif
