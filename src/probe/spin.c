/* Tells a spin in MPI from work, by what changes on the main thread's stack.
 *
 * A running thread shows no registers, and calls that have ended stay on its stack. But while it is
 * in one call, the frames of the callers stand still, and MPI's own return addresses come and go
 * below them. Nothing of the stack leaves the node. */
#include "spin.h"

#include <stdlib.h>
#include <string.h>

#include "memory.h"

enum { FIRST_BYTES = 16384, MAX_DEEPENINGS = 3, COPIES = 32, REST_INTERVALS = 4 };
enum { SURE_INTERVALS = 8 };
enum { SHALLOW_WORDS = 40 }; /* MPI_Wtime needs no more */
enum { NEAR_ADDRESSES = 2 }; /* one of them may be left over, or be a saved register */

/* CODE_SYSTEM also stands for no code at all. */
static enum code_kind kind_at(const struct code_map *code, uint64_t word)
{
    const struct code_range *range = code_find(code, word);
    return range ? range->kind : CODE_SYSTEM;
}

static bool is_below_mpi(const struct code_map *code, const uint64_t *words, size_t at,
                         size_t count)
{
    for (int seen = 0; ++at < count && seen < NEAR_ADDRESSES;) {
        const enum code_kind kind = kind_at(code, words[at]);
        if (kind == CODE_MPI)
            return true;
        seen += kind != CODE_SYSTEM;
    }
    return false;
}

/* Whether a return address follows x86-64's call of a linker's stub that leads into MPI. */
static bool follows_mpi_call(const struct code_map *code, int pid, uint64_t address)
{
    unsigned char call[5], stub[12];
    int32_t distance;
    uint64_t target;
    if (memory_read_present(pid, address - sizeof call, call, sizeof call) < sizeof call ||
        *call != 0xe8)
        return false;
    memcpy(&distance, call + 1, sizeof distance);
    address += (uint64_t)distance;
    const unsigned char *jump = memory_read_present(pid, address, stub, sizeof stub) == sizeof stub
                                    ? memmem(stub, sizeof stub - sizeof distance, "\xff\x25", 2)
                                    : NULL;
    if (!jump)
        return false;
    memcpy(&distance, jump + 2, sizeof distance);
    address += (uint64_t)(jump + 2 + sizeof distance - stub + distance);
    return memory_read_present(pid, address, &target, sizeof target) == sizeof target &&
           kind_at(code, target) == CODE_MPI;
}

/* The word with the way back from the outermost MPI call, which may have ended; or 0. */
static size_t find_mpi_call(const struct code_map *code, int pid, const uint64_t *words,
                            size_t count)
{
    size_t first = count;
    while (first > 0 && kind_at(code, words[first - 1]) != CODE_MPI)
        first--;
    for (size_t at = first, tried = 0; first && at < count && tried < NEAR_ADDRESSES; at++) {
        if (kind_at(code, words[at]) == CODE_OWN && follows_mpi_call(code, pid, words[at]))
            return at;
        tried += kind_at(code, words[at]) == CODE_OWN;
    }
    return 0;
}

/* Lowers `deepest` to the last word that has changed. */
static enum stack_sign compare(const struct code_map *code, const uint64_t *before,
                               const uint64_t *now, size_t count, size_t *deepest)
{
    enum stack_sign sign = STACK_SILENT;
    bool is_outermost = true;
    for (size_t at = count; at-- > 0;) {
        if (before[at] == now[at])
            continue;
        const enum code_kind kind = kind_at(code, now[at]);
        if ((is_outermost && kind != CODE_MPI && !is_below_mpi(code, now, at, count)) ||
            (kind == CODE_OWN && kind_at(code, before[at]) == CODE_OWN))
            return STACK_MOVES;
        is_outermost = false;
        *deepest = at < *deepest ? at : *deepest;
        sign = kind == CODE_MPI ? STACK_SPINS : sign;
    }
    return sign;
}

/* Some MPI libraries wait in one function, where at most a counter changes. */
static enum stack_sign judge_silence(const struct spin *spin, const struct code_map *code, int pid,
                                     size_t deepest)
{
    const size_t call = find_mpi_call(code, pid, spin->copy, spin->words);
    if (!call)
        return STACK_SILENT;
    return deepest == SIZE_MAX              ? STACK_IN_DOUBT
           : deepest + SHALLOW_WORDS < call ? STACK_SPINS
                                            : STACK_SILENT;
}

void spin_clear(struct spin *spin)
{
    free(spin->copy);
    spin->copy = NULL;
    spin->rest = 0;
}

/* A read below the stack's mapping would make older kernels grow it. */
enum stack_sign spin_look(struct spin *spin, const struct code_map *code, int pid,
                          uint64_t stack_start)
{
    if (spin->rest) {
        spin->rest--;
        return STACK_MOVES;
    }
    const uint64_t end = stack_start & ~UINT64_C(7),
                   wanted = (uint64_t)FIRST_BYTES << 2 * spin->deepenings;
    if (!code->stack_bottom || end <= code->stack_bottom)
        return STACK_UNREAD;
    const size_t bytes = end - code->stack_bottom < wanted ? end - code->stack_bottom : wanted;
    if (spin->words != bytes / sizeof *spin->copy)
        spin_clear(spin);
    spin->words = bytes / sizeof *spin->copy;
    const bool had_copy = spin->copy;
    size_t deepest = SIZE_MAX;
    enum stack_sign sign = STACK_SILENT;
    for (int i = 0; i < COPIES && sign == STACK_SILENT; i++) {
        uint64_t *now = array_resize(NULL, spin->words, spin->words, sizeof *now);
        if (memory_read(pid, end - bytes, now, bytes) < bytes)
            sign = STACK_UNREAD;
        else if (spin->copy)
            sign = compare(code, spin->copy, now, spin->words, &deepest);
        free(spin->copy);
        spin->copy = now;
        if (!had_copy) /* a job that works shows that by the next interval, at no further cost */
            break;
    }
    if (sign == STACK_SILENT && had_copy)
        sign = judge_silence(spin, code, pid, deepest);
    if ((sign == STACK_SILENT || sign == STACK_IN_DOUBT) && had_copy && deepest == SIZE_MAX &&
        bytes == wanted && spin->deepenings < MAX_DEEPENINGS)
        spin->deepenings++;
    spin->sure = sign == STACK_SPINS   ? SURE_INTERVALS
                 : sign == STACK_MOVES ? 0
                                       : spin->sure - (spin->sure > 0);
    if (sign == STACK_IN_DOUBT && spin->sure)
        sign = STACK_SPINS;
    if (sign == STACK_MOVES || sign == STACK_UNREAD)
        spin_clear(spin);
    spin->spins = sign == STACK_MOVES ? 0 : spin->spins + (sign == STACK_SPINS);
    spin->rest = sign == STACK_MOVES ? REST_INTERVALS : 0;
    return sign;
}

/* A job that works shows a spin now and then, so the call counts only once it has lasted. */
uint64_t spin_return(const struct spin *spin, const struct code_map *code, int pid,
                     uint64_t stack_start)
{
    const size_t call =
        spin->copy && spin->spins > 1 ? find_mpi_call(code, pid, spin->copy, spin->words) : 0;
    return call ? (stack_start & ~UINT64_C(7)) - (spin->words - call) * sizeof *spin->copy : 0;
}
