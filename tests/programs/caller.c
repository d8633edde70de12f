/* Prints who the probe takes for the caller of libc, where the stack shows only libgomp: without a
 * link register, with one, and with one that is signed. */
#include <stdio.h>

#include "probe/code.h"

int main(void)
{
    struct code_range ranges[] = { { .start = 0x1000, .end = 0x2000, .kind = CODE_OWN },
                                   { .start = 0x2000, .end = 0x3000, .kind = CODE_OPENMP },
                                   { .start = 0x3000, .end = 0x4000, .kind = CODE_SYSTEM } };
    const struct code_map map = { .ranges = ranges, .count = 3 };
    const uint64_t stack[] = { 7, 0x3100, 0x2100 }, links[] = { 0, 0x1100, 0x2b000000001100 };
    for (size_t i = 0; i < sizeof links / sizeof *links; i++)
        puts(code_caller_kind(&map, links[i], stack, 3) == CODE_OWN ? "own" : "runtime");
    return 0;
}
