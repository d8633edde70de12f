/* Sorts nodes into classes, labels those, and says whose code runs where. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "arch/stages.h"
#include "util/alloc.h"

enum { MAX_STEM = 12 };

static struct label key_class(const struct compared_node *node)
{
    const struct cpuinfo *cpu = node->profile.cpu;
    return text_label("%d %" PRIx64 " %s %s", node->isa.family, node->isa.emitted,
                      cpu->microarch ? cpu->microarch : "", cpu->machine ? cpu->machine : "");
}

/* "gpu" of "gpu-07.example". */
static struct label key_stem(const struct compared_node *node)
{
    const char *name = node->profile.name;
    size_t len = strcspn(name, "0123456789.:");
    while (len && strchr("-_", name[len - 1]))
        len--;
    return text_label("%.*s", len <= MAX_STEM ? (int)len : 0, name);
}

static char *label_by_cpu(const struct cpuinfo *cpu)
{
    if (cpu->microarch)
        return alloc_string(cpu->microarch);
    if (cpu->isa_version)
        return alloc_string(cpu->isa_version);
    return alloc_string(cpu->machine ? cpu->machine : "unknown");
}

/* A stem is a fair label when it is that of all of a class's nodes, and of no others. */
static void label_classes(struct comparison *comparison, const struct compared_nodes *compared)
{
    struct grouping stems = compared_group(compared, compared->nodes, key_stem);
    for (size_t i = 0; i < stems.count; i++) {
        const struct index_list stem = stems.groups[i];
        struct arch_class *class = &comparison->classes[comparison->class_of[stem.items[0]]];
        if (class->count == stem.count &&
            memcmp(class->members, stem.items, stem.count * sizeof *stem.items) == 0)
            class->label = alloc_string(key_stem(compared_first(compared, stem)).text);
    }
    grouping_clear(&stems);

    for (size_t i = 0; i < comparison->class_count; i++) {
        struct arch_class *class = &comparison->classes[i];
        if (!class->label)
            class->label = label_by_cpu(compared->all[class->members[0]].profile.cpu);
    }
    /* From the end, so that the earlier labels are still bare when they are counted. */
    for (size_t i = comparison->class_count; i-- > 0;) {
        char **label = &comparison->classes[i].label;
        size_t number = 1;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(comparison->classes[earlier].label, *label) == 0)
                number++;
        if (number > 1)
            alloc_replace(label, text_label("%s#%zu", *label, number).text);
    }
}

static void find_runs(struct comparison *comparison)
{
    const size_t columns = comparison->columns;
    AUTO_FREE struct isa *isas = alloc_zeroed(columns, sizeof *isas);
    comparison->known = alloc_zeroed(columns, sizeof *comparison->known);
    comparison->runs = alloc_zeroed(columns * columns, sizeof *comparison->runs);
    for (size_t i = 0; i < columns; i++) {
        isas[i] = comparison_first(comparison, i)->isa;
        comparison->known[i] = isas[i].family != ISA_UNKNOWN;
    }
    for (size_t built = 0; built < columns; built++)
        for (size_t target = 0; target < columns; target++)
            comparison->runs[built * columns + target] = isa_runs_on(isas[built], isas[target]);
}

void classes_find(struct comparison *comparison, const struct compared_nodes *compared)
{
    const struct grouping grouping = compared_group(compared, compared->nodes, key_class);
    comparison->classes = alloc_zeroed(grouping.count, sizeof *comparison->classes);
    comparison->class_count = grouping.count;
    comparison->columns = grouping.count + compared->front.count;
    for (size_t i = 0; i < grouping.count; i++) {
        const struct index_list set = grouping.groups[i];
        comparison->classes[i] = (struct arch_class){ .members = set.items,
                                                      .count = set.count,
                                                      .hosts = compared_hosts(compared, set) };
        for (size_t n = 0; n < set.count; n++)
            comparison->class_of[set.items[n]] = i;
    }
    free(grouping.groups); /* the classes have taken the members over */
    label_classes(comparison, compared);
    find_runs(comparison);
}
