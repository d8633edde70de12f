/* Arithmetic that becomes AVX with -march=sandybridge, and FMA and BMI2 with -march=haswell. */
#include "sample.h"

int sample_work(int seed)
{
    double sum = 0;
    for (int i = 0; i < 100 * seed; i++)
        sum = sum * 0.5 + i;
    return (int)sum << seed;
}
