/* A function that gcc also compiles for AVX, AVX2 and AVX-512 callers. */
#include "sample.h"

#pragma omp declare simd notinbranch
int sample_work(int seed)
{
    return seed * seed + 1;
}
