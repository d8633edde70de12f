/* Where CPython keeps what a stack needs, on 64-bit machines. */
#ifndef RANKTOP_PROBE_PYTHON_LAYOUT_H
#define RANKTOP_PROBE_PYTHON_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { OLDEST_PYTHON = 6, SELF_DESCRIBING_PYTHON = 13, NEWEST_PYTHON = 14 }; /* of 3.N */

enum python_field {
    RUNTIME_INTERPRETERS,
    INTERPRETER_THREADS,
    THREAD_NEXT,
    THREAD_INTERPRETER,
    THREAD_PTHREAD,
    THREAD_FRAME, /* or, in 3.11 and 3.12, a struct that has the frame at CFRAME_FRAME */
    CFRAME_FRAME,
    FRAME_CALLER,
    FRAME_CODE,
    FRAME_POSITION,
    FRAME_OWNER,
    FRAME_COPY, /* which copy of the bytecode a free thread runs */
    CODE_NAME,
    CODE_FILE,
    CODE_FIRST_LINE,
    CODE_LINES,
    CODE_BYTECODE,
    CODE_COPIES,
    OBJECT_TYPE,
    TYPE_NAME,
    BYTES_SIZE,
    BYTES_DATA,
    TEXT_LENGTH,
    TEXT_STATE,
    TEXT_DATA,
    PYTHON_FIELDS,
};

enum {
    MAX_PYTHON_OFFSET = 16384,
    MAX_HEAD_BYTES = 256
}; /* the second: of a frame or code object */
enum { DESCRIPTION_WORDS = 96 };

struct python_layout {
    int minor;
    bool is_free_threaded;
    uint16_t at[PYTHON_FIELDS];
};

struct python_layout python_layout_of(int minor); /* before SELF_DESCRIBING_PYTHON */
/* From the DESCRIPTION_WORDS that start the runtime of later versions. False for a version that is
 * not known, but `minor` is set then too. */
bool python_layout_read(struct python_layout *layout, const uint64_t *description);

#endif
