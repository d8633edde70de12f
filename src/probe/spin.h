/* Tells, without perf, whether a running process gets anywhere or spins in one MPI call. */
#ifndef RANKTOP_PROBE_SPIN_H
#define RANKTOP_PROBE_SPIN_H

#include <stddef.h>
#include <stdint.h>

#include "code.h"

/* Zeroed has seen nothing. */
struct spin {
    uint64_t *copy; /* the outer end of the stack at the last look, or NULL */
    size_t words;   /* how many a copy has */
    unsigned deepenings, rest;
    unsigned spins; /* intervals with STACK_SPINS since the stack last moved */
    unsigned sure;  /* for so many more intervals, a stack that rests is taken to spin */
};

/* Call once in each interval. */
enum stack_sign spin_look(struct spin *spin, const struct code_map *code, int pid,
                          uint64_t stack_start);
/* After STACK_SPINS: the address of the word with the way back from the MPI call; or 0. */
uint64_t spin_return(const struct spin *spin, const struct code_map *code, int pid,
                     uint64_t stack_start);
void spin_clear(struct spin *spin);

#endif
