/* A kernel in several versions, of which the loader picks one. */
#include "sample.h"

__attribute__((target_clones("avx512f", "avx2", "default"))) static int series(int seed)
{
    double sum = 0;
    for (int i = 0; i < 100 * seed; i++)
        sum = sum * 0.5 + i;
    return (int)sum << seed;
}

int sample_work(int seed)
{
    return series(seed);
}
