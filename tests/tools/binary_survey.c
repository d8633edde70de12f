/* binary_survey CPUINFO FILE...: the verdict on each file for an x86-64 node that has that
 * /proc/cpuinfo and this machine's software, then the totals. Each library is read once. */
#include "config.h"

#include <stdio.h>

#ifdef HAVE_BINARY_CHECK
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "binary/binary.h"
#include "binary/object.h"
#include "util/alloc.h"

static struct cpuinfo *read_cpu(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *text = NULL;
    size_t size = 0;
    const ssize_t length = getdelim(&text, &size, '\0', file);
    struct cpuinfo *cpu =
        length > 0
            ? cpuinfo_parse(strstr(text, "Features") ? "aarch64" : "x86_64", text, (size_t)length)
            : NULL;
    free(text);
    fclose(file);
    return cpu;
}

int main(int argc, char **argv)
{
    struct cpuinfo *cpu = argc > 2 ? read_cpu(argv[1]) : NULL;
    if (!cpu) {
        fputs("usage: binary_survey CPUINFO FILE...\n", stderr);
        return 2;
    }
    char libc[64] = "";
    confstr(_CS_GNU_LIBC_VERSION, libc, sizeof libc);
    const char *glibc = *libc ? libc + strlen("glibc ") : NULL;
    struct object_cache *cache = object_cache_create();
    size_t totals[VERDICT_CANNOT_RUN + 1] = { 0 }, refused = 0;
    for (int i = 2; i < argc; i++) {
        struct error err;
        struct binary *binary = binary_open_cached(argv[i], cache, NULL, &err);
        if (!binary) {
            printf("refused\t%s\n", err.text);
            refused++;
            continue;
        }
        struct binary_judgement judgement;
        binary_judge(binary, (struct binary_target){ cpu, glibc, NULL }, &judgement);
        printf("%s\t%s\t%s", binary_verdict_name(judgement.verdict), argv[i], judgement.reason);
        for (size_t gap = 0; gap < judgement.gap_count; gap++)
            printf("\t%s in %s", judgement.gaps[gap].flag, judgement.gaps[gap].function);
        putchar('\n');
        totals[judgement.verdict]++;
        binary_judgement_clear(&judgement);
        binary_destroy(binary);
    }
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        printf("%zu %s, ", totals[i], binary_verdict_name((enum verdict)i));
    printf("%zu refused\n", refused);
    object_cache_destroy(cache);
    cpuinfo_destroy(cpu);
    return 0;
}
#else
int main(void)
{
    fputs("binary_survey: this build has no binary check\n", stderr);
    return 2;
}
#endif
