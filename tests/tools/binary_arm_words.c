/* Prints the extensions that each AArch64 instruction on standard input needs, a line for each. */
#include <stdio.h>
#include <stdlib.h>

#include "binary/arm_extensions.h"

int main(void)
{
    for (char line[32]; fgets(line, sizeof line, stdin); putchar('\n')) {
        const extension_set needs = arm_extensions_of((uint32_t)strtoul(line, NULL, 16));
        for (int i = 0; needs >> i; i++)
            if (needs & EXTENSION_BIT(i))
                printf("%s ", arm_extension_flag(i));
    }
    return 0;
}
