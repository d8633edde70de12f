/* Reads a code object of CPython: its name, its file and its lines. */
#ifndef RANKTOP_PROBE_PYTHON_CODE_H
#define RANKTOP_PROBE_PYTHON_CODE_H

#include "python_layout.h"

/* Zeroed is empty. */
struct python_code {
    uint64_t address;
    uint64_t key; /* a hash of its fields, since another may get the same address */
    char *name, *file;
    int first_line;
    unsigned char *lines;
    size_t line_bytes;
    uint64_t bytecode, copies; /* addresses */
};

uint64_t python_word(int pid, uint64_t address); /* 0 if it cannot be read */
uint64_t python_field(const void *head, const struct python_layout *layout,
                      enum python_field field);
/* Make `code` that of the address, unless it is already. False if no code object is there. */
bool python_code_read(struct python_code *code, const struct python_layout *layout, int pid,
                      uint64_t address);
/* Of the instruction that is so many bytes into the bytecode. */
int python_code_line(const struct python_code *code, int minor, int64_t position);
void python_code_clear(struct python_code *code);

#endif
