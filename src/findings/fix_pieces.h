/* A fix in pieces, so that what is to be copied can have lines of its own. */
#ifndef RANKTOP_FINDINGS_FIX_PIECES_H
#define RANKTOP_FINDINGS_FIX_PIECES_H

#include "findings/finding.h"

enum { MAX_FIX_PIECES = 7 };

struct fix_piece {
    char *text;
    bool is_to_copy; /* commands, flags or a script */
};

struct fix_pieces {
    struct fix_piece items[MAX_FIX_PIECES];
    size_t count;
};

struct fix_pieces fix_pieces_of(const struct finding *finding);
void fix_pieces_clear(struct fix_pieces *pieces);
/* How much of a text to copy goes into a line of `cols`. If that is not all, a backslash follows,
 * as a shell needs it. */
size_t fix_piece_line_length(const char *text, int cols);

#endif
