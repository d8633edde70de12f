/* The rows that show who has which instructions. */
#include <stdlib.h>
#include <string.h>

#include "arch/stages.h"
#include "util/alloc.h"

/* The cell for some features. Those of them that only some of the set have get a line. */
static enum cell_kind judge_features(struct comparison *comparison,
                                     const struct compared_nodes *compared, struct index_list set,
                                     enum isa_family family, uint64_t features)
{
    const enum isa_family own = compared_first(compared, set)->isa.family;
    if (own != family)
        return own == ISA_UNKNOWN ? CELL_UNKNOWN : CELL_NO;
    uint64_t all = features, any = 0;
    for (size_t i = 0; i < set.count; i++) {
        all &= compared->all[set.items[i]].isa.features;
        any |= compared->all[set.items[i]].isa.features & features;
    }
    if (all == features)
        return CELL_YES;
    if (any == all)
        return any ? CELL_PART : CELL_NO;

    struct index_list lacking = { 0 };
    for (size_t i = 0; i < set.count; i++)
        if (any & ~compared->all[set.items[i]].isa.features)
            index_list_add(&lacking, set.items[i]);
    struct buffer line = { 0 };
    AUTO_FREE char *flags = isa_flags_text(family, any & ~all);
    compared_print(compared, lacking, "lacks", "lack", &line);
    buffer_printf(&line, " %s, unlike the rest of the class. Only code that asks for it needs it.",
                  flags);
    comparison_advise(comparison, buffer_take(&line));
    free(lacking.items);
    return CELL_PART;
}

/* Whether any two nodes, or a node and the front end, are known to differ in some features. */
static bool features_differ(const struct compared_nodes *compared, enum isa_family family,
                            uint64_t features)
{
    uint64_t all = features, any = 0;
    for (size_t i = 0; i < compared->nodes.count + compared->front.count; i++) {
        const struct isa *isa = &compared->all[i].isa;
        if (isa->family == family) {
            all &= isa->features;
            any |= isa->features & features;
        }
    }
    return any != all;
}

void feature_rows_add(struct comparison *comparison, const struct compared_nodes *compared,
                      enum isa_family family)
{
    static const struct label texts[] = { [CELL_UNKNOWN] = { "?" },
                                          [CELL_YES] = { "yes" },
                                          [CELL_NO] = { "no" },
                                          [CELL_PART] = { "part" } };
    const struct isa_feature *features = isa_features(family);
    for (unsigned i = 0; features[i].row;) {
        struct arch_row *row = comparison_add_row(comparison, "ISA", features[i].row);
        uint64_t bits = 0;
        for (; features[i].row && strcmp(features[i].row, row->label) == 0; i++)
            bits |= UINT64_C(1) << i;
        for (size_t column = 0; column < comparison->columns; column++) {
            const enum cell_kind kind = judge_features(
                comparison, compared, comparison_column(comparison, column), family, bits);
            row->cells[column] = (struct arch_cell){ kind, texts[kind] };
        }
        row->differs = features_differ(compared, family, bits);
    }
}
