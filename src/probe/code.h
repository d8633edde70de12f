/* Where a process has code, and whose it is. */
#ifndef RANKTOP_PROBE_CODE_H
#define RANKTOP_PROBE_CODE_H

#include "wanted.h"

struct code_range {
    uint64_t start, end, offset;
    uint64_t header; /* where the first page of its file is, or 0 */
    enum code_kind kind;
    int file; /* an index into the files of all processes */
};

/* Zeroed is empty. */
struct code_map {
    struct code_range *ranges; /* ascending */
    size_t count;
    uint64_t stack_bottom; /* of the main thread, as far as it has grown; or 0 */
    bool has_missed;       /* an address was in none, so a library may have come */
};

enum code_kind code_kind_of(const struct wanted *wanted, const char *path);
void code_map_read(struct code_map *map, const struct wanted *wanted, int pid);
void code_map_clear(struct code_map *map);
const struct code_range *code_find(const struct code_map *map, uint64_t address); /* or NULL */
/* Who has called the system code that a thread is in, by its link register (or 0) and the top of
 * its stack. CODE_SYSTEM if that cannot be told. */
enum code_kind code_caller_kind(const struct code_map *map, uint64_t link, const uint64_t *words,
                                size_t count);
/* The number by which the front end knows the range's file. The first call tells it of the file. */
int code_announce(const struct code_range *range, int pid);
const char *code_path(const struct code_range *range);
/* The file that was announced with that number, as that process has it; or -1. This may block. */
int code_open(long number, int pid);

#endif
