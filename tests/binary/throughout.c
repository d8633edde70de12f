/* Many floating-point functions behind pointers, in a file that also asks the CPU something. */
#include <cpuid.h>

#include "sample.h"

#define STEP(n)                                                                                    \
    static double step##n(double x)                                                                \
    {                                                                                              \
        return x * (n);                                                                            \
    }
#define STEPS(n) STEP(n##1) STEP(n##2) STEP(n##3) STEP(n##4)
#define NAMES(n) step##n##1, step##n##2, step##n##3, step##n##4

STEPS(1)
STEPS(2)
STEPS(3)

int sample_work(int seed)
{
    static double (*const steps[])(double) = { NAMES(1), NAMES(2), NAMES(3) };
    return __get_cpuid_max(0, 0) ? (int)steps[seed](seed) : 0;
}
