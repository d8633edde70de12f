/* A machine's tree, with look-up tables. */
#include "machine/topo.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "protocol/constants.h"
#include "util/alloc.h"

const struct level_names level_names[LEVEL_COUNT] = {
    [LEVEL_SOCKET] = { "socket", "socket", "a", "Socket", "sock" },
    [LEVEL_NUMA] = { "numa", "NUMA node", "a", "NUMA", "NUMA" },
    [LEVEL_L3] = { "l3", "L3 cache", "an", "L3", "L3" },
    [LEVEL_L2] = { "l2", "L2 cache", "an", "L2", "L2" },
};

/* A NUMA node without CPUs has those of its neighbours in hwloc: the narrowest is the
 * core's own. */
static hwloc_obj_t numa_of(hwloc_obj_t core)
{
    for (hwloc_obj_t above = core; above; above = above->parent) {
        hwloc_obj_t first = NULL;
        for (hwloc_obj_t node = above->memory_first_child; node; node = node->next_sibling)
            if (!first || node->os_index < first->os_index)
                first = node;
        if (first)
            return first;
    }
    return NULL;
}

static void find_domains(struct topo *topo, enum level level)
{
    static const hwloc_obj_type_t types[] = { HWLOC_OBJ_PACKAGE, HWLOC_OBJ_NUMANODE,
                                              HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L2CACHE };
    struct domains *domains = &topo->levels[level];
    domains->objects = alloc_zeroed((size_t)topo->core_count, sizeof *domains->objects);
    domains->of_core = alloc_zeroed((size_t)topo->core_count, sizeof *domains->of_core);
    bool shared = false;
    for (int core = 0; core < topo->core_count; core++) {
        hwloc_obj_t object =
            level == LEVEL_NUMA
                ? numa_of(topo->cores[core])
                : hwloc_get_ancestor_obj_by_type(topo->tree, types[level], topo->cores[core]);
        int index = domains->count - 1;
        while (index >= 0 && domains->objects[index] != object)
            index--;
        if (index >= 0)
            shared = true;
        if (object && index < 0)
            domains->objects[index = domains->count++] = object;
        domains->of_core[core] = index;
    }
    domains->is_significant = shared && domains->count > 1;
}

static uint64_t cache_size(const struct topo *topo, int core, hwloc_obj_type_t type)
{
    hwloc_obj_t cache = hwloc_get_ancestor_obj_by_type(topo->tree, type, topo->cores[core]);
    return cache ? cache->attr->cache.size : 0;
}

/* Types of core differ in their caches or designs; mere turbo limits do not. A core's mark orders
 * it by L1 size, then L2 size, then design. */
static void find_kinds(struct topo *topo)
{
    uint64_t *marks = alloc_zeroed((size_t)topo->core_count, sizeof *marks), best = 0;
    for (int core = 0; core < topo->core_count; core++) {
        const int grade =
            cpuinfo_core_grade(topo->cpu, (unsigned)hwloc_bitmap_first(topo->cores[core]->cpuset));
        marks[core] = cache_size(topo, core, HWLOC_OBJ_L1CACHE) >> 10 << 44 |
                      cache_size(topo, core, HWLOC_OBJ_L2CACHE) >> 10 << 16 | (uint16_t)(grade + 1);
        best = marks[core] > best ? marks[core] : best;
    }
    topo->is_slow_core = alloc_zeroed((size_t)topo->core_count, sizeof *topo->is_slow_core);
    for (int core = 0; core < topo->core_count; core++)
        topo->is_slow_core[core] = marks[core] != best;
    free(marks);
}

/* A PU that the kernel puts in no core is one by itself. */
static void find_cores(struct topo *topo)
{
    topo->cores = alloc_zeroed((size_t)topo->pu_count, sizeof *topo->cores);
    topo->core_of_pu = alloc_resize(NULL, (size_t)topo->pu_limit, sizeof *topo->core_of_pu);
    topo->pu_order = alloc_zeroed((size_t)topo->pu_count, sizeof *topo->pu_order);
    topo->core_start = alloc_zeroed((size_t)topo->pu_count + 1, sizeof *topo->core_start);
    memset(topo->core_of_pu, -1, (size_t)topo->pu_limit * sizeof *topo->core_of_pu);
    for (hwloc_obj_t pu = NULL; (pu = hwloc_get_next_obj_by_type(topo->tree, HWLOC_OBJ_PU, pu));) {
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topo->tree, HWLOC_OBJ_CORE, pu);
        core = core ? core : pu;
        if (!topo->core_count || topo->cores[topo->core_count - 1] != core)
            topo->cores[topo->core_count++] = core;
        topo->core_of_pu[pu->os_index] = topo->core_count - 1;
        topo->pu_order[pu->logical_index] = (int)pu->os_index;
        topo->core_start[topo->core_count] = (int)pu->logical_index + 1;
        const int width = hwloc_bitmap_weight(core->cpuset);
        topo->smt = width > topo->smt ? width : topo->smt;
    }
}

static struct topo *begin(struct cpuinfo *cpu)
{
    struct topo *topo = alloc_zeroed(1, sizeof *topo);
    topo->cpu = cpu;
    if (hwloc_topology_init(&topo->tree) < 0)
        abort();
    hwloc_topology_set_flags(topo->tree, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    return topo;
}

static struct topo *finish(struct topo *topo, bool is_set, struct error *err)
{
    if (!is_set || hwloc_topology_load(topo->tree) < 0) {
        error_set(err, "neither an hwloc XML file nor a synthetic topology such as "
                       "'pack:2 l3:1 core:8 pu:2'");
        topo_destroy(topo);
        return NULL;
    }
    topo->pus = hwloc_topology_get_topology_cpuset(topo->tree);
    topo->pu_count = hwloc_bitmap_weight(topo->pus);
    topo->pu_limit = hwloc_bitmap_last(topo->pus) + 1;
    if (topo->pu_count < 1 || topo->pu_limit > MAX_PUS ||
        topo->pu_count != hwloc_get_nbobjs_by_type(topo->tree, HWLOC_OBJ_PU)) {
        error_set(err, "the topology has no CPUs, or is past the limit of %d", MAX_PUS);
        topo_destroy(topo);
        return NULL;
    }
    topo->offline = cpus_create();
    if (hwloc_bitmap_last(hwloc_topology_get_complete_cpuset(topo->tree)) >= 0)
        hwloc_bitmap_andnot(topo->offline, hwloc_topology_get_complete_cpuset(topo->tree),
                            topo->pus);
    topo->numa_count = hwloc_get_nbobjs_by_type(topo->tree, HWLOC_OBJ_NUMANODE);
    find_cores(topo);
    find_kinds(topo);
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        find_domains(topo, level);
    return topo;
}

struct topo *topo_from_xml(const char *xml, struct cpuinfo *cpu, struct error *err)
{
    struct topo *topo = begin(cpu);
    return finish(topo, hwloc_topology_set_xmlbuffer(topo->tree, xml, (int)strlen(xml) + 1) == 0,
                  err);
}

/* The product of the counts, since hwloc would build a huge tree before it could be refused. */
static double synthetic_size(const char *description)
{
    double size = 1;
    for (const char *at = description; *at; at += strspn(at, " ")) {
        const size_t word = strcspn(at, " ("), type = strcspn(at, ": (");
        if (*at != '[' && word)
            size *= strtod(type < word ? at + type + 1 : at, NULL);
        at += word;
        if (*at == '(')
            at += strcspn(at, ")");
        at += strcspn(at, " ");
    }
    return size;
}

struct topo *topo_from_description(const char *description, struct error *err)
{
    const bool is_file = access(description, F_OK) == 0;
    if (!is_file && synthetic_size(description) > MAX_PUS) {
        error_set(err, "the topology is past the limit of %d CPUs", MAX_PUS);
        return NULL;
    }
    struct topo *topo = begin(cpuinfo_parse("unknown", "", 0));
    const int code = is_file ? hwloc_topology_set_xml(topo->tree, description)
                             : hwloc_topology_set_synthetic(topo->tree, description);
    return finish(topo, code == 0, err);
}

void topo_destroy(struct topo *topo)
{
    if (!topo)
        return;
    for (enum level level = 0; level < LEVEL_COUNT; level++) {
        free(topo->levels[level].objects);
        free(topo->levels[level].of_core);
    }
    free(topo->cores);
    free(topo->core_of_pu);
    free(topo->pu_order);
    free(topo->core_start);
    free(topo->is_slow_core);
    hwloc_bitmap_free(topo->offline);
    cpuinfo_destroy(topo->cpu);
    hwloc_topology_destroy(topo->tree);
    free(topo);
}

int topo_domain_of(const struct topo *topo, enum level level, hwloc_const_bitmap_t cpus)
{
    const struct domains *domains = &topo->levels[level];
    const int core = topo_core_of(topo, hwloc_bitmap_first(cpus));
    const int domain = core < 0 ? -1 : domains->of_core[core];
    return domain >= 0 && hwloc_bitmap_isincluded(cpus, domains->objects[domain]->cpuset) ? domain
                                                                                          : -1;
}

void topo_cores_of(const struct topo *topo, hwloc_const_bitmap_t cpus, hwloc_bitmap_t cores)
{
    hwloc_bitmap_zero(cores);
    EACH_BIT (pu, cpus)
        if (topo_core_of(topo, pu) >= 0)
            hwloc_bitmap_set(cores, (unsigned)topo->core_of_pu[pu]);
}

struct label topo_shape(const struct topo *topo)
{
    const int sockets = topo->levels[LEVEL_SOCKET].count;
    return text_label("%s%s%s, %s", sockets ? text_count((size_t)sockets, "socket").text : "",
                      sockets ? ", " : "", text_count((size_t)topo->core_count, "core").text,
                      text_count((size_t)topo->pu_count, "CPU").text);
}

int topo_count_cores(const struct topo *topo, hwloc_const_bitmap_t cpus)
{
    LOCAL_BITMAP(cores);
    topo_cores_of(topo, cpus, cores);
    return hwloc_bitmap_weight(cores);
}
