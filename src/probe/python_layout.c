/* The offsets of each version of CPython. `make check-pythons` tests them. */
#include "python_layout.h"

#include <string.h>

/* clang-format off */
/* In the order of enum python_field. Later versions have the offsets in their runtime, and the row
 * says in which of its words. 0 is for a field that the version lacks. */
static const uint16_t rows[NEWEST_PYTHON - OLDEST_PYTHON + 1][PYTHON_FIELDS] = {
    /* 3.6  */ { 0, 8, 8, 16, 152, 24, 0, 24, 32, 120, 0, 0, 104, 96, 36, 112, 40, 0, 8, 24, 16, 32, 16, 32, 48 },
    /* 3.7  */ { 0, 8, 8, 16, 176, 24, 0, 24, 32, 104, 0, 0, 104, 96, 36, 112, 40, 0, 8, 24, 16, 32, 16, 32, 48 },
    /* 3.8  */ { 0, 8, 8, 16, 176, 24, 0, 24, 32, 104, 0, 0, 112, 104, 40, 120, 48, 0, 8, 24, 16, 32, 16, 32, 48 },
    /* 3.9  */ { 0, 8, 8, 16, 176, 24, 0, 24, 32, 104, 0, 0, 112, 104, 40, 120, 48, 0, 8, 24, 16, 32, 16, 32, 48 },
    /* 3.10 */ { 0, 8, 8, 16, 176, 24, 0, 24, 32, 96, 0, 0, 112, 104, 40, 120, 48, 0, 8, 24, 16, 32, 16, 32, 48 },
    /* 3.11 */ { 0, 16, 8, 16, 152, 56, 8, 48, 32, 56, 69, 0, 120, 112, 72, 136, 184, 0, 8, 24, 16, 32, 16, 32, 48 },
    /* 3.12 */ { 0, 72, 8, 16, 136, 56, 0, 8, 0, 56, 70, 0, 120, 112, 68, 136, 192, 0, 8, 24, 16, 32, 16, 32, 40 },
    /* 3.13 */ { 5, 9, 21, 22, 24, 23, 0, 29, 30, 31, 33, 0, 36, 35, 39, 38, 43, 0, 45, 47, 65, 66, 69, 68, 70 },
    /* 3.14 */ { 5, 9, 24, 25, 27, 26, 0, 32, 33, 34, 36, 38, 41, 40, 44, 43, 48, 49, 51, 53, 75, 76, 79, 78, 80 },
};
/* clang-format on */

struct python_layout python_layout_of(int minor)
{
    struct python_layout layout = { .minor = minor };
    memcpy(layout.at, rows[minor - OLDEST_PYTHON], sizeof layout.at);
    return layout;
}

bool python_layout_read(struct python_layout *layout, const uint64_t *description)
{
    *layout = (struct python_layout){ (int)(description[1] >> 16 & 0xff),
                                      .is_free_threaded = description[2] };
    if (layout->minor < SELF_DESCRIBING_PYTHON || layout->minor > NEWEST_PYTHON)
        return false;
    for (enum python_field field = 0; field < PYTHON_FIELDS; field++) {
        const uint16_t word = rows[layout->minor - OLDEST_PYTHON][field];
        const uint64_t offset = word ? description[word] : 0;
        if (offset >= (field <= THREAD_FRAME ? MAX_PYTHON_OFFSET : MAX_HEAD_BYTES - sizeof offset))
            return false;
        layout->at[field] = (uint16_t)offset;
    }
    return true;
}
