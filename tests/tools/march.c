/* march MACHINE CPUINFO...: the compiler's option that ranktop advises for all these CPUs. */
#include <stdio.h>
#include <stdlib.h>

#include "arch/march.h"
#include "util/alloc.h"

int main(int argc, char **argv)
{
    AUTO_FREE struct cpuinfo **cpus = alloc_zeroed((size_t)argc, sizeof(struct cpuinfo *));
    struct isa common = { 0 };
    for (int i = 2; i < argc; i++) {
        AUTO_FREE char *text = NULL;
        size_t size = 0;
        FILE *file = fopen(argv[i], "re");
        const ssize_t length = file ? getdelim(&text, &size, '\0', file) : 0;
        if (file)
            fclose(file);
        cpus[i] = cpuinfo_parse(argv[1], length > 0 ? text : "", length > 0 ? (size_t)length : 0);
        common = i == 2 ? isa_of(cpus[i]) : isa_shared(common, isa_of(cpus[i]));
    }
    puts(march_advise(common).text);
    for (int i = 2; i < argc; i++)
        cpuinfo_destroy(cpus[i]);
    return 0;
}
