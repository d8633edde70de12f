/* A fix in pieces. */
#include "findings/fix_pieces.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

static void add_words(struct fix_pieces *pieces, const char *start, const char *end)
{
    start += pieces->count ? strspn(start, ";., ") : 0;
    while (end > start && end[-1] == ' ')
        end--;
    if (end > start)
        pieces->items[pieces->count++] =
            (struct fix_piece){ alloc_printf("%.*s", (int)(end - start), start), false };
}

struct fix_pieces fix_pieces_of(const struct finding *finding)
{
    AUTO_FREE char *commands = remedy_commands(&finding->remedy);
    const char *const to_copy[] = { commands, finding->remedy.flags, finding->script },
                      *rest = finding->fix;
    struct fix_pieces pieces = { 0 };
    for (size_t i = 0; i < COUNT_OF(to_copy); i++) {
        const char *found = to_copy[i] && *to_copy[i] ? strstr(rest, to_copy[i]) : NULL;
        if (!found)
            continue;
        add_words(&pieces, rest, found);
        pieces.items[pieces.count++] = (struct fix_piece){ alloc_string(to_copy[i]), true };
        rest = found + strlen(to_copy[i]);
    }
    add_words(&pieces, rest, strchr(rest, '\0'));
    return pieces;
}

void fix_pieces_clear(struct fix_pieces *pieces)
{
    for (size_t i = 0; i < pieces->count; i++)
        free(pieces->items[i].text);
}

size_t fix_piece_line_length(const char *text, int cols)
{
    if ((int)strlen(text) <= cols || cols < 2)
        return strlen(text);
    const char *space = memrchr(text, ' ', (size_t)cols - 1);
    return space ? (size_t)(space + 1 - text) : (size_t)cols - 1;
}
