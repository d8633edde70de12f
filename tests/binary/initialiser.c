/* Built for a newer CPU, this uses its instructions before any test of the CPU can run. */
int numbers[64];

#ifndef LINKAGE
#define LINKAGE static
#endif

__attribute__((constructor)) LINKAGE void set_up(void)
{
    for (int i = 0; i < 64; i++)
        numbers[i] = numbers[i] * 3 + i;
}
