/* For the tests of the binary check: a scratch directory, a compiler and some CPUs. */
#ifndef RANKTOP_TESTS_BINARY_KIT_H
#define RANKTOP_TESTS_BINARY_KIT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "binary/binary.h"
#include "unit.h"
#include "util/alloc.h"
#include "util/child.h"

#define WESTMERE "sse sse2 pni ssse3 cx16 sse4_1 sse4_2 popcnt lahf_lm aes pclmulqdq rdtscp"
#define SANDY_BRIDGE WESTMERE " avx xsave"
#define HASWELL SANDY_BRIDGE " avx2 fma f16c bmi1 bmi2 abm movbe rdrand"
#define SKYLAKE HASWELL " avx512f avx512bw avx512dq avx512vl avx512cd"
#define GLIBC "9.9" /* new enough for anything */

/* Run a command in the scratch directory, where the samples are. `out` may be NULL. */
static inline int kit_run(const char *command, struct buffer *out)
{
    struct buffer printed = { 0 }, errors = { 0 };
    struct error err;
    const char *const argv[] = { "sh", "-c", command, NULL };
    const int status = child_run(argv, 120000, out ? out : &printed, &errors, &err);
    if (status != 0 && !out)
        print_message("%s\n%s", command, buffer_text(&errors));
    buffer_clear(&printed);
    buffer_clear(&errors);
    return status;
}

__attribute__((format(printf, 1, 2))) static inline void kit_build(const char *format, ...)
{
#ifndef __x86_64__
    skip();
#endif
    char command[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(command, sizeof command, format, args);
    va_end(args);
    assert_int_equal(kit_run(command, NULL), 0);
}

static inline int kit_enter(void **state)
{
    char directory[] = "/tmp/ranktop-binary-XXXXXX";
    if (!mkdtemp(directory) || chdir(directory) < 0)
        return -1;
    *state = alloc_string(directory);
    unsetenv("LD_LIBRARY_PATH");
    return kit_run("cp '" SOURCE_DIR "'/tests/binary/*.[ch] .", NULL);
}

static inline int kit_leave(void **state)
{
    char *command = alloc_printf("rm -r %s", (const char *)*state);
    const int status = chdir("/") < 0 ? -1 : kit_run(command, NULL);
    free(command);
    free(*state);
    return status;
}

static inline struct binary *kit_open(const char *path)
{
    struct error err;
    struct binary *binary = binary_open(path, &err);
    if (!binary) {
        fail_msg("%s", err.text);
        abort();
    }
    return binary;
}

static inline struct binary_judgement kit_judge(const struct binary *binary, const char *machine,
                                                const char *flags, const char *glibc)
{
    char *text = alloc_printf("processor\t: 0\nflags\t\t: %s\n\n", flags);
    struct cpuinfo *cpu = cpuinfo_parse(machine, text, strlen(text));
    struct binary_judgement judgement;
    binary_judge(binary, (struct binary_target){ cpu, glibc, NULL }, &judgement);
    cpuinfo_destroy(cpu);
    free(text);
    return judgement;
}

/* Check the verdict on a file, and that the reason holds some words. */
static inline void kit_expect(const char *path, const char *machine, const char *flags,
                              const char *glibc, enum verdict verdict, const char *words)
{
    struct binary *binary = kit_open(path);
    struct binary_judgement judgement = kit_judge(binary, machine, flags, glibc);
    if (judgement.verdict != verdict || !strstr(judgement.reason, words))
        fail_msg("%s: %s: %s", path, binary_verdict_name(judgement.verdict), judgement.reason);
    binary_judgement_clear(&judgement);
    binary_destroy(binary);
}

#endif
