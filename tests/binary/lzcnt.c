/* With -mlzcnt, this gives another answer on a CPU that lacks LZCNT. */
#include "sample.h"

int sample_work(int seed)
{
    return __builtin_clz((unsigned)seed);
}
