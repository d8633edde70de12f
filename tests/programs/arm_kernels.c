/* Loops that a compiler writes with the extensions that it may use. -DKERNEL names the one to run.
 * With -DGUARD=BIT it runs only if AT_HWCAP has that bit, and -DFOR gives it a target of its own.
 */
#include <stdint.h>
#include <sys/auxv.h>

enum { N = 1000 };

#ifdef FOR
#define KERNEL_OF(name) __attribute__((noinline, unused, target(FOR))) static int name(int n)
#else
#define KERNEL_OF(name) __attribute__((noinline, unused)) static int name(int n)
#endif
#ifndef KERNEL
#define KERNEL axpy
#endif

int8_t bytes[N], more_bytes[N];
uint8_t unsigned_bytes[N];
float floats[N];
int counter;

KERNEL_OF(axpy)
{
    for (int i = 0; i < n; i++)
        floats[i] = floats[i] * 3 + 1;
    return 0;
}

KERNEL_OF(count)
{
    return __atomic_fetch_add(&counter, n, __ATOMIC_SEQ_CST);
}

KERNEL_OF(dot)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += bytes[i] * more_bytes[i];
    return sum;
}

KERNEL_OF(mixed_dot)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += bytes[i] * unsigned_bytes[i];
    return sum;
}

KERNEL_OF(average)
{
    for (int i = 0; i < n; i++)
        bytes[i] = (int8_t)((bytes[i] + more_bytes[i] + 1) >> 1);
    return 0;
}

#ifdef __aarch64__
KERNEL_OF(halves)
{
    volatile _Float16 half = (_Float16)n;
    return half * half < 0;
}

KERNEL_OF(given)
{
#ifdef INSTRUCTION
    __asm__ volatile(INSTRUCTION);
#endif
    return n < 0;
}
#endif

int main(int argc, char **argv)
{
    (void)argv;
#ifdef GUARD
    if (!(getauxval(AT_HWCAP) >> GUARD & 1))
        return 0;
#endif
    return KERNEL(argc * N) != 0;
}
