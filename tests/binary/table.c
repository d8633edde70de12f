/* Baseline code with a table in its text section that reads in part as AVX. */
#include "sample.h"

__asm__(".text\n.byte 0xc5, 0xf8, 0x77, 0x06, 0x07\n.balign 16");

int sample_work(int seed)
{
    return __builtin_ctz((unsigned)seed);
}
