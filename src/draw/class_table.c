/* Paints a row for each class of nodes. */
#include "draw/class_table.h"

#include "draw/columns.h"
#include "util/alloc.h"

enum { NODES, CPU, CORES, MEMORY, RUNS, LACKS, CLASS_COLUMNS };

static void paint_class(struct region line, const struct column *columns,
                        const struct comparison *comparison, size_t builder, size_t class)
{
    const struct compared_node *node = comparison_first(comparison, class);
    const struct profile *profile = &node->profile;
    const char *title = profile->cpu->title ? profile->cpu->title : profile->cpu->short_model;
    column_print(line, &columns[NODES], STYLE_BOLD,
                 text_shorten(comparison->classes[class].hosts, (size_t)columns[NODES].cols).text);
    column_print(line, &columns[CPU], ROLE_TEXT, title ? title : "?");
    column_print(
        line, &columns[CORES], comparison->classes[class].outliers ? ROLE_WARNING : ROLE_TEXT,
        comparison->classes[class].outliers ? "differ"
        : profile->packages > 1
            ? text_label("%u x %u", profile->packages, profile->cores / profile->packages).text
            : text_label("%u", profile->cores).text);
    column_print(line, &columns[MEMORY], ROLE_TEXT,
                 profile->memory ? text_bytes(profile->memory).text : "?");
    if (builder == SIZE_MAX)
        return;
    const struct isa built = comparison_first(comparison, builder)->isa;
    if (!isa_fails_on(built, node->isa)) {
        const bool is_known = comparison->known[builder] && comparison->known[class];
        column_print(line, &columns[RUNS], is_known ? ROLE_GOOD : ROLE_MUTED,
                     is_known ? "runs" : "?");
        return;
    }
    const bool is_foreign = isa_is_foreign(built, node->isa);
    AUTO_FREE char *lacks = is_foreign
                                ? alloc_string(built.machine)
                                : isa_flags_text(built.family, built.emitted & ~node->isa.emitted);
    region_put(line, 0, 1, ROLE_WARNING | STYLE_BOLD, '!');
    column_print(line, &columns[RUNS], ROLE_WARNING | STYLE_BOLD,
                 is_foreign ? "CANNOT RUN" : "MAY CRASH");
    column_print(line, &columns[LACKS], ROLE_TEXT, lacks);
}

void class_table_paint(struct region region, const struct comparison *comparison, size_t builder,
                       size_t first, size_t cursor)
{
    struct column columns[CLASS_COLUMNS] = {
        [NODES] = { "NODES", .cols = 5, .gap = 3, .left = true },
        [CPU] = { "CPU", .cols = 3, .gap = 2, .left = true },
        [CORES] = { "CORES", .cols = 7, .gap = 1, .terminal_cols = 60 },
        [MEMORY] = { "MEMORY", .cols = 8, .gap = 1, .terminal_cols = 70 },
        [RUNS] = { builder == comparison->class_count ? "BUILT HERE" : "BUILT THERE",
                   .cols = builder == SIZE_MAX ? 0 : 11, .gap = 2, .left = true },
        [LACKS] = { "LACKS", .cols = builder == SIZE_MAX ? 0 : 5, .gap = 1, .left = true,
                    .stretch = 1 },
    };
    for (size_t c = 0; c < comparison->class_count; c++) {
        const struct cpuinfo *cpu = comparison_first(comparison, c)->profile.cpu;
        const char *title = cpu->title ? cpu->title : cpu->short_model;
        columns[NODES].cols = int_clamp(text_cols(comparison->classes[c].hosts),
                                        columns[NODES].cols, region.cols / 5);
        columns[CPU].cols =
            int_clamp(title ? text_cols(title) : 0, columns[CPU].cols, region.cols / 5);
    }
    columns_fit(columns, CLASS_COLUMNS, region.cols, 0);
    columns_print_titles(region_rows(region, 0, 1), columns, CLASS_COLUMNS);
    for (size_t c = first; c < comparison->class_count && (int)(c - first) + 1 < region.rows; c++) {
        const struct region line = region_rows(region, (int)(c - first) + 1, 1);
        paint_class(line, columns, comparison, builder, c);
        if (c == cursor)
            region_put(line, 0, 0, ROLE_ACCENT | STYLE_BOLD, '>');
    }
}
