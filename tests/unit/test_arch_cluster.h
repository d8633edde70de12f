/* A made-up cluster for the tests of the comparison, and ways to look at the result. */
#ifndef RANKTOP_TESTS_TEST_ARCH_CLUSTER_H
#define RANKTOP_TESTS_TEST_ARCH_CLUSTER_H

#include "unit.h"

#include <stdlib.h>
#include <string.h>

#include "arch/compare.h"
#include "arch/comparison.h"
#include "findings/engine.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

#define X86(vendor, family, model, name)                                                           \
    "vendor_id: " vendor "\ncpu family: " #family "\nmodel: " #model "\nmodel name: " name         \
    "\nstepping: 4\nflags: sse2 pni ssse3 sse4_1 sse4_2 popcnt cx16 lahf_lm pclmulqdq"
#define INTEL(model, name) X86("GenuineIntel", 6, model, name)
#define V3 " avx avx2 bmi1 bmi2 f16c fma abm movbe"
#define AVX512 " avx512f avx512bw avx512cd avx512dq avx512vl"
#define WESTMERE INTEL(44, "X5680") " aes"
#define SANDY_BRIDGE INTEL(45, "E5-2680") " aes avx"
#define HASWELL_NO_AES INTEL(63, "E5-2680 v3") V3
#define HASWELL HASWELL_NO_AES " aes"
#define BROADWELL INTEL(79, "E5-2690 v4") V3 " aes adx 3dnowprefetch rdseed rtm"
#define SKYLAKE INTEL(85, "Gold 6148") V3 AVX512 " aes adx clflushopt clwb"
#define ZEN_FLAGS V3 " aes adx clflushopt clzero sha_ni sse4a"
#define EPYC X86("AuthenticAMD", 23, 1, "EPYC 7451") ZEN_FLAGS
#define NEOVERSE_N1                                                                                \
    "CPU implementer: 0x41\nCPU part: 0xd0c\nFeatures: fp asimd crc32 atomics fphp asimdhp "       \
    "asimdrdm lrcpc dcpop asimddp"
#define GIB(count) ((uint64_t)(count) << 30)

/* Findings must carry this, and not the index of the profile. */
enum { FIRST_NODE = 100, MAX_NODES = 10000, MAX_CPUS = 16 };

static struct {
    struct profile nodes[MAX_NODES], front_end;
    struct label names[MAX_NODES];
    size_t count;
    struct cpuinfo *cpus[MAX_CPUS];
    size_t cpu_count;
    struct comparison_options options;
    struct comparison *result;
    struct check_settings settings;
    struct engine engine; /* has the findings about the result */
    struct buffer text;
} lab;

static inline struct profile make_profile(const char *machine, const char *cpuinfo)
{
    struct cpuinfo *cpu = cpuinfo_parse(machine, cpuinfo, strlen(cpuinfo));
    lab.cpus[lab.cpu_count++] = cpu;
    return (struct profile){
        .name = "login",
        .cpu = cpu,
        .packages = 2,
        .numa = 2,
        .cores = 24,
        .pus = 24,
        .smt = 1,
        .l2 = { 256 << 10, 1 },
        .l3 = { 30 << 20, 12 },
        .memory = GIB(128),
        .vendor = "Dell Inc.",
        .platform = "PowerEdge R630",
        .kernel = "4.18.0",
        .glibc = "2.28",
        .os = "Rocky Linux 8.9 (Green Obsidian)",
    };
}

/* Add nodes that are named by the stem and their position from 1, and point at the first. */
static inline struct profile *add_machines(const char *stem, size_t count, const char *machine,
                                           const char *cpuinfo)
{
    const struct profile profile = make_profile(machine, cpuinfo);
    for (size_t i = lab.count; i < lab.count + count; i++) {
        lab.names[i] = text_label("%s%zu", stem, i + 1);
        lab.nodes[i] = profile;
        lab.nodes[i].name = lab.names[i].text;
        lab.nodes[i].node = FIRST_NODE + i;
    }
    lab.count += count;
    return &lab.nodes[lab.count - count];
}

static inline struct profile *add_nodes(const char *stem, size_t count, const char *cpuinfo)
{
    return add_machines(stem, count, "x86_64", cpuinfo);
}

static inline void set_front_end(const char *cpuinfo)
{
    lab.front_end = make_profile("x86_64", cpuinfo);
}

/* The checks of hardware use only the comparison, so the cluster behind it may be empty. */
static inline void find_findings(void)
{
    static struct node nodes[FIRST_NODE + MAX_NODES];
    static struct node_placements on_nodes[FIRST_NODE + MAX_NODES];
    const struct cluster cluster = { .nodes = nodes, .count = FIRST_NODE + lab.count };
    const struct placements placements = { .nodes = on_nodes };
    if (lab.engine.nodes)
        engine_clear(&lab.engine);
    lab.engine = engine_create(cluster.count, 1);
    engine_prepare(&lab.engine,
                   &(struct check_input){ .settings = &lab.settings,
                                          .cluster = &cluster,
                                          .placements = &placements,
                                          .accounts = &(struct accounts){ 0 },
                                          .comparison = lab.result },
                   1);
    engine_publish(&lab.engine);
}

static inline const struct comparison *compare(void)
{
    comparison_destroy(lab.result);
    lab.result = comparison_create(lab.nodes, lab.count, lab.front_end.cpu ? &lab.front_end : NULL,
                                   &lab.options);
    find_findings();
    return lab.result;
}

static inline int clear_lab(void **state)
{
    (void)state;
    if (lab.engine.nodes)
        engine_clear(&lab.engine);
    comparison_destroy(lab.result);
    while (lab.cpu_count)
        cpuinfo_destroy(lab.cpus[--lab.cpu_count]);
    buffer_clear(&lab.text);
    memset(&lab, 0, sizeof lab);
    return 0;
}

#define LAB_TEST(test) cmocka_unit_test_teardown(test, clear_lab)

/* The lines of advice that start in this way, each with its newline. */
static inline const char *advice(const char *start)
{
    buffer_clear(&lab.text);
    for (size_t i = 0; i < lab.result->advice_count; i++)
        if (text_starts(lab.result->advice[i], start))
            buffer_printf(&lab.text, "%s\n", lab.result->advice[i]);
    return buffer_text(&lab.text);
}

/* A flag of each node: "0110". */
static inline const char *marks(const bool *flags)
{
    buffer_clear(&lab.text);
    for (size_t i = 0; i < lab.count; i++)
        buffer_printf(&lab.text, "%d", flags[i]);
    return buffer_text(&lab.text);
}

#endif
