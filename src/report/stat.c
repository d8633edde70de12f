/* The lines of `stat`. Their figures are those that the table of figures marks for it. */
#include "report/stat.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "report/document.h"
#include "util/alloc.h"
#include "util/map.h"

const char *const stat_unit_names[] = { "node", "socket", "core", "pu", "rank", NULL };

struct stat_line {
    size_t node;
    long index; /* the number of the socket, core, PU or rank */
    int pid;
    const char *command, *job; /* of a rank */
    double *values;            /* by column */
};

/* Weighted by the length of each interval. */
struct stat_total {
    struct stat_line line; /* owns its command; its values are the sums */
    double *ms;
};

struct stat_output {
    const struct cluster *cluster;
    enum stat_unit unit;
    enum stat_format format;
    FILE *out;
    int name_cols;
    const struct figure **columns;
    size_t column_count;
    size_t leading_count; /* of the columns that come before a rank's pid, command and job */
    double *values;       /* of the line being printed */
    unsigned *printed;    /* each node's count of samples */
    struct label time;
    bool has_heading;
    struct map total_by_key;
    struct stat_total **totals;
    size_t total_count;
};

/* Every line has the figures of PUs, and a node's or a rank's line its own as well. */
static void add_columns(struct stat_output *output, unsigned flag)
{
    for (const struct figure *figure = figures; figure->id; figure++) {
        const bool fits = figure->scope == OF_PU ||
                          (figure->scope == OF_NODE && output->unit == PER_NODE) ||
                          (figure->scope == OF_RANK && output->unit == PER_RANK);
        const bool is_hidden = output->format == STAT_TABLE && figure->flags & IN_STAT_TABLE &&
                               !(figure->flags & OF_GPUS ? cluster_most_gpus(output->cluster)
                                                         : output->cluster->info->samples);
        if (fits && figure->flags & flag && !is_hidden)
            *ARRAY_PUSH(output->columns, output->column_count) = figure;
    }
}

/* Not before the first line, since the nodes must have said what they have. */
static void choose_columns(struct stat_output *output)
{
    if (output->values)
        return;
    add_columns(output, IN_STAT);
    output->leading_count = output->column_count;
    add_columns(output, output->format == STAT_TABLE ? IN_STAT_TABLE : IN_STAT_DATA);
    output->values = alloc_zeroed(output->column_count, sizeof *output->values);
}

struct stat_output *stat_create(const struct cluster *cluster, enum stat_unit unit,
                                enum stat_format format, FILE *out)
{
    struct stat_output *output = alloc_zeroed(1, sizeof *output);
    *output = (struct stat_output){ cluster, unit, format, out, .name_cols = (int)strlen("node") };
    output->printed = alloc_zeroed(cluster->count, sizeof *output->printed);
    for (size_t i = 0; i < cluster->count; i++)
        if ((int)strlen(cluster->nodes[i].name) > output->name_cols)
            output->name_cols = (int)strlen(cluster->nodes[i].name);
    return output;
}

/* A spreadsheet takes a field that starts with one of = + - @ for a formula, even in quotes. */
static void print_csv_text(FILE *out, const char *text)
{
    const bool formula = *text && strchr("=+-@", text[strspn(text, " ")]);
    const bool quoted = formula || strpbrk(text, "\",; ");
    fprintf(out, ",%s%s", quoted ? "\"" : "", formula ? "'" : "");
    for (; *text; text++)
        fprintf(out, *text == '"' ? "\"%c" : "%c", *text);
    fputs(quoted ? "\"" : "", out);
}

static void print_csv_heading(const struct stat_output *output)
{
    fputs("time,node", output->out);
    if (output->unit != PER_NODE)
        fprintf(output->out, ",%s", stat_unit_names[output->unit]);
    for (size_t c = 0; c < output->column_count; c++) {
        fprintf(output->out, ",%s", output->columns[c]->id);
        if (c + 1 == output->leading_count && output->unit == PER_RANK)
            fputs(",pid,command,job", output->out);
    }
    fputc('\n', output->out);
}

static void print_csv(const struct stat_output *output, const struct stat_line *line)
{
    FILE *out = output->out;
    fprintf(out, "%s,%s", output->time.text, output->cluster->nodes[line->node].name);
    if (output->unit != PER_NODE)
        fprintf(out, ",%ld", line->index);
    for (size_t c = 0; c < output->column_count; c++) {
        fputc(',', out);
        if (!isnan(line->values[c]))
            fprintf(out, "%.*f", output->columns[c]->unit == UNIT_PERCENT ? 2 : 0, line->values[c]);
        if (c + 1 == output->leading_count && output->unit == PER_RANK) {
            fprintf(out, ",%d", line->pid);
            print_csv_text(out, line->command);
            print_csv_text(out, line->job);
        }
    }
}

static void print_table_heading(const struct stat_output *output)
{
    fprintf(output->out, "%-8s  %-*s", "time", output->name_cols, "node");
    if (output->unit != PER_NODE)
        fprintf(output->out, " %6s", stat_unit_names[output->unit]);
    for (size_t c = 0; c < output->column_count; c++)
        fprintf(output->out, " %8s",
                text_label("%%%s", output->columns[c]->heading ? output->columns[c]->heading
                                                               : output->columns[c]->id)
                    .text);
    fputs(output->unit == PER_RANK ? "  command\n" : "\n", output->out);
}

static void print_table_row(const struct stat_output *output, const struct stat_line *line)
{
    FILE *out = output->out;
    fprintf(out, "%-8s  %-*s", output->time.text, output->name_cols,
            output->cluster->nodes[line->node].name);
    if (output->unit != PER_NODE)
        fprintf(out, " %6ld", line->index);
    for (size_t c = 0; c < output->column_count; c++)
        fprintf(out, " %8s",
                isnan(line->values[c]) ? "?" : text_label("%.2f", line->values[c]).text);
    if (output->unit == PER_RANK)
        fprintf(out, "  %s", line->command);
}

static void print_json(const struct stat_output *output, const struct stat_line *line)
{
    json_t *object = json_pack("{ss ss}", "time", output->time.text, "node",
                               output->cluster->nodes[line->node].name);
    if (output->unit != PER_NODE)
        json_object_set_new(object, stat_unit_names[output->unit], json_integer(line->index));
    for (size_t c = 0; c < output->column_count; c++)
        json_object_set_new(object, output->columns[c]->id,
                            document_figure(output->columns[c]->unit, line->values[c]));
    if (output->unit == PER_RANK) {
        json_object_set_new(object, "pid", json_integer(line->pid));
        json_object_set_new(object, "command", json_string(line->command));
        json_object_set_new(object, "job", json_string(line->job));
    }
    json_dumpf(object, output->out, JSON_COMPACT | JSON_REAL_PRECISION(12));
    json_decref(object);
}

static void print_line(struct stat_output *output, const struct stat_line *line)
{
    if (output->format == STAT_JSON) {
        print_json(output, line);
    } else if (output->format == STAT_CSV) {
        if (!output->has_heading)
            print_csv_heading(output);
        print_csv(output, line);
    } else {
        if (!output->has_heading)
            print_table_heading(output);
        print_table_row(output, line);
    }
    output->has_heading = true;
    fputc('\n', output->out);
}

static void add_to_total(struct stat_output *output, const struct stat_line *line, double ms)
{
    const struct label key = text_label("%zu %ld %d", line->node, line->index, line->pid);
    struct stat_total *total = map_get(&output->total_by_key, key.text);
    if (!total) {
        total = alloc_zeroed(1, sizeof *total);
        total->line = *line;
        total->line.command = alloc_string(line->command);
        total->line.values = alloc_zeroed(output->column_count, sizeof(double));
        total->ms = alloc_zeroed(output->column_count, sizeof(double));
        *ARRAY_PUSH(output->totals, output->total_count) = total;
        map_set(&output->total_by_key, key.text, total);
    }
    for (size_t c = 0; c < output->column_count; c++) {
        if (isnan(line->values[c]))
            continue;
        total->line.values[c] += line->values[c] * ms;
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
static void emit(struct stat_output *output, struct stat_line line, hwloc_const_bitmap_t pus,
                 const struct rank *rank)
{
    const struct node *node = &output->cluster->nodes[line.node];
    line.values = output->values;
    for (size_t c = 0; c < output->column_count; c++) {
        const struct figure *figure = output->columns[c];
        line.values[c] = figure->scope == OF_PU
                             ? mean_over(figure, node, pus)
                             : figure_value(figure, (struct figure_target){ node, .rank = rank });
    }
    print_line(output, &line);
    if (output->format == STAT_TABLE)
        add_to_total(output, &line, (double)node->sample.interval_ms);
}

/* A rank's PUs are those where it ran: the rest of a wide mask is others'. */
static void emit_rank(struct stat_output *output, size_t node, const struct rank *rank)
{
    const struct process *process = rank->process;
    LOCAL_BITMAP(pus);
    for (const struct thread *thread = process->threads;
         thread < process->threads + process->thread_count; thread++)
        if (thread->cpu >= 0 && (thread->cpu == process->last_cpu || thread_is_busy(thread)))
            hwloc_bitmap_set(pus, (unsigned)thread->cpu);
    emit(output,
         (struct stat_line){ node, rank->number, process->pid, process->program->command,
                             rank->job->id, NULL },
         pus, rank);
}

static void emit_pus(struct stat_output *output, size_t node, const struct topo *topo)
{
    LOCAL_BITMAP(one);
    EACH_BIT (pu, topo->pus) {
        hwloc_bitmap_only(one, (unsigned)pu);
        emit(output, (struct stat_line){ .node = node, .index = pu }, one, NULL);
    }
}

static void emit_node(struct stat_output *output, size_t index)
{
    const struct node *node = &output->cluster->nodes[index];
    const struct topo *topo = node->machine.topo;
    const struct domains *sockets = &topo->levels[LEVEL_SOCKET];
    if (output->unit == PER_NODE || (output->unit == PER_SOCKET && !sockets->count))
        emit(output, (struct stat_line){ .node = index }, topo->pus, NULL);
    for (int i = 0; output->unit == PER_SOCKET && i < sockets->count; i++)
        emit(output, (struct stat_line){ .node = index, .index = i }, sockets->objects[i]->cpuset,
             NULL);
    for (int i = 0; output->unit == PER_CORE && i < topo->core_count; i++)
        emit(output, (struct stat_line){ .node = index, .index = i }, topo->cores[i]->cpuset, NULL);
    if (output->unit == PER_PU)
        emit_pus(output, index, topo);
    for (size_t i = 0; output->unit == PER_RANK && !node->same_as && i < node->ranks.count; i++)
        emit_rank(output, index, &node->ranks.items[i]);
}

static struct label time_of(const struct stat_output *output)
{
    const int64_t ms = output->cluster->info->start + output->cluster->now;
    const time_t seconds = ms / 1000;
    struct label label = { "" };
    struct tm parts;
    if (output->format == STAT_TABLE) {
        strftime(label.text, sizeof label.text, "%T", localtime_r(&seconds, &parts));
        return label;
    }
    strftime(label.text, sizeof label.text, "%FT%T", gmtime_r(&seconds, &parts));
    return text_label("%s.%03dZ", label.text, (int)(ms % 1000));
}

bool stat_print(struct stat_output *output)
{
    bool any = false;
    output->time = time_of(output);
    for (size_t i = 0; i < output->cluster->count; i++) {
        const struct node *node = &output->cluster->nodes[i];
        if (!node_has_data(node) || !node->sample.interval_ms ||
            node->sample.version == output->printed[i])
            continue;
        if (!any && output->has_heading && output->format == STAT_TABLE && output->total_count > 1)
            fputc('\n', output->out);
        choose_columns(output);
        output->printed[i] = node->sample.version;
        emit_node(output, i);
        any = true;
    }
    fflush(output->out);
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
    free((char *)total->line.command);
    free(total->line.values);
    free(total->ms);
    free(total);
}

void stat_finish(struct stat_output *output)
{
    choose_columns(output);
    output->time = text_label("Average:");
    if (output->total_count) {
        qsort(output->totals, output->total_count, sizeof *output->totals, by_place);
        fputc('\n', output->out);
    } else if (!output->has_heading && output->format == STAT_CSV) {
        print_csv_heading(output);
    }
    for (size_t i = 0; i < output->total_count; i++) {
        struct stat_total *total = output->totals[i];
        for (size_t c = 0; c < output->column_count; c++)
            total->line.values[c] = total->ms[c] > 0 ? total->line.values[c] / total->ms[c] : NAN;
        print_line(output, &total->line);
    }
    map_clear(&output->total_by_key, free_total);
    free(output->totals);
    free(output->columns);
    free(output->values);
    free(output->printed);
    free(output);
}
