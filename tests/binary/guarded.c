/* A kernel that asks the CPU before it takes its fast path. */
#include "sample.h"

__attribute__((target("avx2,fma"), noinline)) static int fast(int seed)
{
    return (int)__builtin_fma(seed, 2.5, seed);
}

int sample_work(int seed)
{
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return fast(seed);
    return (int)(seed * 3.5);
}
