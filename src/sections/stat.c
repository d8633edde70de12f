/* The table of `stat`. Its figures are those that the table of figures marks for it. */
#include "sections/stat.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "sections/rank_table.h"
#include "util/alloc.h"
#include "util/map.h"

const char *const stat_unit_names[] = { "node", "socket", "core", "pu", "rank", NULL };

enum { TIME_COLUMN, NODE_COLUMN, INDEX_COLUMN, MAX_COLUMNS = MAX_FIGURES + 6 };

struct stat_line {
    size_t node;
    long index; /* the number of the socket, core, PU or rank */
    int pid;
};

/* Sums by column, weighted by the length of each interval. */
struct stat_total {
    struct stat_line line;
    char *command;
    double *sums, *ms;
};

struct stat_table {
    const struct cluster *cluster;
    enum stat_unit unit;
    struct page page;
    struct column columns[MAX_COLUMNS];
    struct label titles[MAX_COLUMNS];
    size_t column_count;
    unsigned *printed; /* the version of each node's sample */
    struct label time;
    struct map total_by_key;
    struct stat_total **totals;
    size_t total_count;
};

static void add_column(struct stat_table *table, struct column column)
{
    table->columns[table->column_count++] = column;
}

static bool has_column(const struct stat_table *table, const struct figure *figure)
{
    if (table->page.format != FORMAT_TEXT)
        return figure->flags & IN_STAT;
    /* Under SMT, half the CPUs of a full node are idle. `unused` counts cores. */
    if (table->unit == PER_NODE && figure == figure_named(OF_PU, "idle"))
        return false;
    return figure->flags & IN_STAT_TABLE &&
           (!(figure->flags & OF_GPUS) || cluster_most_gpus(table->cluster)) &&
           (!(figure->flags & OF_SAMPLES) || table->cluster->info->samples);
}

/* Scripts count the columns of the CSV, where those that name a rank follow `wait`. */
static void add_figure_columns(struct stat_table *table, enum figure_scope scope)
{
    EACH_FIGURE (figure, scope, IN_STAT | IN_STAT_TABLE) {
        struct label *title = &table->titles[table->column_count];
        *title = text_label("%s%s", figure->unit == UNIT_PERCENT ? "%" : "",
                            figure->heading ? figure->heading : figure->id);
        if (has_column(table, figure))
            add_column(table, (struct column){ title->text, figure->id, 8, .gap = 1,
                                               .is_bare = true, .decimals = 2, .figure = figure });
        if (table->page.format == FORMAT_TEXT || figure != figure_named(OF_RANK, "wait"))
            continue;
        add_column(table, (struct column){ .id = "pid", .field = FIELD_PID });
        add_column(table, (struct column){ .id = "command", .field = FIELD_COMMAND });
        add_column(table, (struct column){ .id = "job", .field = FIELD_JOB });
    }
}

/* The columns depend on what the nodes have, so they are chosen when the first line is due. */
static void begin_table(struct stat_table *table)
{
    const char *unit = stat_unit_names[table->unit];
    int name_cols = text_cols("node");
    EACH_NODE (node, table->cluster)
        name_cols = int_max(name_cols, text_cols(node->name));
    add_column(table, (struct column){ "time", "time", 8, .left = true });
    add_column(table, (struct column){ "node", "node", name_cols, .gap = 2, .left = true });
    if (table->unit != PER_NODE)
        add_column(table, (struct column){ unit, unit, 6, .gap = 1 });
    add_figure_columns(table, OF_PU);
    if (table->unit == PER_NODE || table->unit == PER_RANK)
        add_figure_columns(table, table->unit == PER_NODE ? OF_NODE : OF_RANK);
    if (table->unit == PER_RANK && table->page.format == FORMAT_TEXT)
        add_column(table, (struct column){ "command", .gap = 2, .field = FIELD_COMMAND });
    page_table(&table->page, table->columns, table->column_count);
    page_titles(&table->page);
}

struct stat_table *stat_create(const struct cluster *cluster, enum stat_unit unit, struct page page)
{
    struct stat_table *table = alloc_zeroed(1, sizeof *table);
    table->cluster = cluster;
    table->unit = unit;
    table->page = page;
    table->printed = alloc_zeroed(cluster->count, sizeof *table->printed);
    return table;
}

/* The values have their figures, and a rank's texts. */
static void print_line(struct stat_table *table, struct stat_line line, struct value *values)
{
    values[TIME_COLUMN] = value_text(table->time.text);
    values[NODE_COLUMN] = value_text(table->cluster->nodes[line.node].name);
    if (table->unit != PER_NODE)
        values[INDEX_COLUMN] = value_number(UNIT_NUMBER, (double)line.index);
    page_row(&table->page, values);
}

static void add_to_total(struct stat_table *table, struct stat_line line,
                         const struct value *values, double ms)
{
    const struct label key = text_label("%zu %ld %d", line.node, line.index, line.pid);
    struct stat_total *total = map_get(&table->total_by_key, key.text);
    if (!total) {
        total = *ARRAY_PUSH(table->totals, table->total_count) = alloc_zeroed(1, sizeof *total);
        *total = (struct stat_total){ line, alloc_string(values[table->column_count - 1].text),
                                      alloc_zeroed(table->column_count, sizeof(double)),
                                      alloc_zeroed(table->column_count, sizeof(double)) };
        map_set(&table->total_by_key, key.text, total);
    }
    for (size_t c = 0; c < table->column_count; c++) {
        if (isnan(values[c].number))
            continue;
        total->sums[c] += values[c].number * ms;
        total->ms[c] += ms;
    }
}

/* Over those of the PUs that are known. */
static double mean_over(const struct figure *figure, const struct node *node,
                        hwloc_const_bitmap_t pus)
{
    double sum = 0;
    int known = 0;
    EACH_BIT (pu, pus) {
        const double value = figure_value(figure, (struct figure_target){ node, .pu = pu });
        if (isnan(value))
            continue;
        sum += value;
        known++;
    }
    return known ? sum / known : NAN;
}

/* `rank` is NULL unless the line is a rank's. */
static void emit(struct stat_table *table, struct stat_line line, hwloc_const_bitmap_t pus,
                 const struct rank *rank)
{
    const struct figure_target target = { &table->cluster->nodes[line.node], .rank = rank };
    struct value values[MAX_COLUMNS];
    if (!table->column_count)
        begin_table(table);
    for (size_t c = 0; c < table->column_count; c++) {
        const struct figure *figure = table->columns[c].figure;
        if (figure)
            values[c] = value_number(figure->unit, figure->scope == OF_PU
                                                       ? mean_over(figure, target.node, pus)
                                                       : figure_value(figure, target));
        else
            values[c] = rank ? rank_table_value(&table->columns[c], target) : value_text(NULL);
    }
    print_line(table, line, values);
    if (table->page.format == FORMAT_TEXT)
        add_to_total(table, line, values, (double)target.node->sample.interval_ms);
}

/* A rank's PUs are those where it ran: the rest of a wide mask is others'. */
static void emit_rank(struct stat_table *table, size_t node, const struct rank *rank)
{
    const struct process *process = rank->process;
    LOCAL_BITMAP(pus);
    EACH_ITEM (struct thread, thread, process->threads, process->thread_count)
        if (thread->cpu >= 0 && (thread->cpu == process->last_cpu || thread_is_busy(thread)))
            hwloc_bitmap_set(pus, (unsigned)thread->cpu);
    emit(table, (struct stat_line){ node, rank->number, process->pid }, pus, rank);
}

static void emit_pus(struct stat_table *table, size_t node, const struct topo *topo)
{
    LOCAL_BITMAP(one);
    EACH_BIT (pu, topo->pus) {
        hwloc_bitmap_only(one, (unsigned)pu);
        emit(table, (struct stat_line){ .node = node, .index = pu }, one, NULL);
    }
}

static void emit_node(struct stat_table *table, size_t index)
{
    const struct node *node = &table->cluster->nodes[index];
    const struct topo *topo = node->machine.topo;
    const struct domains *sockets = &topo->levels[LEVEL_SOCKET];
    if (table->unit == PER_NODE || (table->unit == PER_SOCKET && !sockets->count))
        emit(table, (struct stat_line){ .node = index }, topo->pus, NULL);
    for (int i = 0; table->unit == PER_SOCKET && i < sockets->count; i++)
        emit(table, (struct stat_line){ .node = index, .index = i }, sockets->objects[i]->cpuset,
             NULL);
    for (int i = 0; table->unit == PER_CORE && i < topo->core_count; i++)
        emit(table, (struct stat_line){ .node = index, .index = i }, topo->cores[i]->cpuset, NULL);
    if (table->unit == PER_PU)
        emit_pus(table, index, topo);
    for (size_t i = 0; table->unit == PER_RANK && !node->same_as && i < node->ranks.count; i++)
        emit_rank(table, index, &node->ranks.items[i]);
}

static struct label time_of(const struct stat_table *table)
{
    const int64_t ms = table->cluster->info->start + table->cluster->now;
    const time_t seconds = ms / 1000;
    struct label label = { "" };
    struct tm parts;
    if (table->page.format == FORMAT_TEXT) {
        strftime(label.text, sizeof label.text, "%T", localtime_r(&seconds, &parts));
        return label;
    }
    strftime(label.text, sizeof label.text, "%FT%T", gmtime_r(&seconds, &parts));
    return text_label("%s.%03dZ", label.text, (int)(ms % 1000));
}

bool stat_print(struct stat_table *table)
{
    bool any = false;
    table->time = time_of(table);
    for (size_t i = 0; i < table->cluster->count; i++) {
        const struct node *node = &table->cluster->nodes[i];
        if (!node_has_data(node) || !node->sample.interval_ms ||
            !version_is_new(&table->printed[i], node->sample.version))
            continue;
        if (!any && table->total_count > 1)
            page_gap(&table->page);
        emit_node(table, i);
        any = true;
    }
    fflush(table->page.out);
    return any;
}

static int by_place(const void *left, const void *right)
{
    const struct stat_line *a = &(*(struct stat_total *const *)left)->line;
    const struct stat_line *b = &(*(struct stat_total *const *)right)->line;
    if (a->node != b->node)
        return COMPARE(a->node, b->node);
    return a->index != b->index ? COMPARE(a->index, b->index) : a->pid - b->pid;
}

static void free_total(void *value)
{
    struct stat_total *total = value;
    free(total->command);
    free(total->sums);
    free(total->ms);
    free(total);
}

static void print_average(struct stat_table *table, const struct stat_total *total)
{
    struct value values[MAX_COLUMNS];
    for (size_t c = 0; c < table->column_count; c++) {
        const struct figure *figure = table->columns[c].figure;
        values[c] = figure ? value_number(figure->unit, total->sums[c] / total->ms[c])
                           : value_text(total->command);
    }
    print_line(table, total->line, values);
}

void stat_finish(struct stat_table *table)
{
    table->time = text_label("Average:");
    if (table->total_count) {
        qsort(table->totals, table->total_count, sizeof *table->totals, by_place);
        page_gap(&table->page);
    } else if (!table->column_count && table->page.format == FORMAT_CSV) {
        begin_table(table);
    }
    for (size_t i = 0; i < table->total_count; i++)
        print_average(table, table->totals[i]);
    page_finish(&table->page);
    map_clear(&table->total_by_key, free_total);
    free(table->totals);
    free(table->printed);
    free(table);
}
