/* The lines of `stat`. */
#include "report/stat.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "report/document.h"
#include "util/alloc.h"

const char *const stat_unit_names[] = { "node", "socket", "core", "pu", "rank", NULL };

enum { RANK_CPU = PU_COLUMNS, RANK_WAIT, FIGURES };
static const char *const figure_names[FIGURES] = { "user", "system", "iowait", "steal",
                                                   "idle", "cpu",    "wait" };

struct line {
    size_t node;
    long index;
    int pid;
    const char *command, *job; /* of a rank */
    float figures[FIGURES];
};

/* Weighted by the length of each interval. */
struct total {
    struct line line;
    double sums[FIGURES], ms[FIGURES];
};

struct stat_output {
    const struct cluster *cluster;
    enum stat_unit unit;
    enum stat_format format;
    FILE *out;
    int name_cols, figure_count;
    unsigned *printed; /* each node's count of samples */
    struct label time;
    bool headed;
    void *tree; /* of the totals */
    struct total **totals;
    size_t total_count;
};

struct stat_output *stat_create(const struct cluster *cluster, enum stat_unit unit,
                                enum stat_format format, FILE *out)
{
    struct stat_output *output = alloc_zeroed(1, sizeof *output);
    *output = (struct stat_output){
        cluster, unit,           format,
        out,     .name_cols = 4, .figure_count = unit == PER_RANK ? FIGURES : PU_COLUMNS
    };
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

static void print_heading(const struct stat_output *output)
{
    const bool csv = output->format == STAT_CSV;
    if (csv)
        fputs("time,node", output->out);
    else
        fprintf(output->out, "%-8s  %-*s", "time", output->name_cols, "node");
    if (output->unit != PER_NODE)
        fprintf(output->out, csv ? ",%s" : " %6s", stat_unit_names[output->unit]);
    for (int f = 0; f < output->figure_count; f++)
        fprintf(output->out, csv ? ",%s" : " %8s",
                text_label(csv ? "%s" : "%%%s", figure_names[f]).text);
    fputs(output->unit != PER_RANK ? "\n"
          : csv                    ? ",pid,command,job\n"
                                   : "  command\n",
          output->out);
}

static void print_json(const struct stat_output *output, const struct line *line)
{
    json_t *object = json_pack("{ss ss}", "time", output->time.text, "node",
                               output->cluster->nodes[line->node].name);
    if (output->unit != PER_NODE)
        json_object_set_new(object, stat_unit_names[output->unit], json_integer(line->index));
    for (int f = 0; f < output->figure_count; f++)
        json_object_set_new(object, figure_names[f], document_percent(line->figures[f]));
    if (output->unit == PER_RANK) {
        json_object_set_new(object, "pid", json_integer(line->pid));
        json_object_set_new(object, "command", json_string(line->command));
        json_object_set_new(object, "job", json_string(line->job));
    }
    json_dumpf(object, output->out, JSON_COMPACT | JSON_REAL_PRECISION(12));
    json_decref(object);
}

static void print_line(const struct stat_output *output, const struct line *line)
{
    FILE *out = output->out;
    const char *name = output->cluster->nodes[line->node].name;
    const bool csv = output->format == STAT_CSV;
    if (output->format == STAT_JSON) {
        print_json(output, line);
        fputc('\n', out);
        return;
    }
    fprintf(out, csv ? "%s,%*s" : "%-8s  %-*s", output->time.text, csv ? 0 : output->name_cols,
            name);
    if (output->unit != PER_NODE)
        fprintf(out, csv ? ",%ld" : " %6ld", line->index);
    for (int f = 0; f < output->figure_count; f++) {
        if (isnan(line->figures[f]))
            fputs(csv ? "," : "        ?", out);
        else
            fprintf(out, csv ? ",%.2f" : " %8.2f", line->figures[f]);
    }
    if (output->unit == PER_RANK && csv) {
        fprintf(out, ",%d", line->pid);
        print_csv_text(out, line->command);
        print_csv_text(out, line->job);
    } else if (output->unit == PER_RANK) {
        fprintf(out, "  %s", line->command);
    }
    fputc('\n', out);
}

static int by_place(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    return a->index != b->index ? (a->index < b->index ? -1 : 1) : a->pid - b->pid;
}

static void add_to_total(struct stat_output *output, const struct line *line, double ms)
{
    struct total *const *found = tfind(line, &output->tree, by_place),
                        *total = found ? *found : NULL;
    if (!total) {
        *ARRAY_PUSH(output->totals, output->total_count) = total = alloc_zeroed(1, sizeof *total);
        total->line = *line;
        total->line.command = alloc_string(line->command);
        alloc_check(tsearch(total, &output->tree, by_place));
    }
    for (int f = 0; f < output->figure_count; f++) {
        total->sums[f] += isnan(line->figures[f]) ? 0 : line->figures[f] * ms;
        total->ms[f] += isnan(line->figures[f]) ? 0 : ms;
    }
}

/* The five shares are the mean over those of the PUs that are known. */
static void emit(struct stat_output *output, struct line line, hwloc_const_bitmap_t pus)
{
    const struct node *node = &output->cluster->nodes[line.node];
    float known = 0;
    EACH_BIT (pu, pus) {
        if (isnan(node_pu_busy(node, pu)))
            continue;
        known++;
        for (int f = 0; f < PU_COLUMNS; f++)
            line.figures[f] += node->loads[pu].share[f];
    }
    for (int f = 0; f < PU_COLUMNS; f++)
        line.figures[f] = known > 0 ? line.figures[f] / known : NAN;
    if (!output->headed && output->format != STAT_JSON)
        print_heading(output);
    output->headed = true;
    print_line(output, &line);
    if (output->format == STAT_TABLE)
        add_to_total(output, &line, (double)node->interval_ms);
}

/* A rank's shares are those of the PUs where it ran: the rest of a wide mask is others'. */
static void emit_rank(struct stat_output *output, size_t node, const struct rank *rank)
{
    const struct process *process = rank->process;
    hwloc_bitmap_t pus = cpus_create();
    for (const struct thread *thread = process->threads;
         thread < process->threads + process->thread_count; thread++)
        if (thread->cpu >= 0 && (thread->cpu == process->last_cpu || thread_is_busy(thread)))
            hwloc_bitmap_set(pus, (unsigned)thread->cpu);
    struct line line = { node, rank->number, process->pid, process->command, rank->job->id, { 0 } };
    line.figures[RANK_CPU] = rank->run;
    line.figures[RANK_WAIT] = rank->wait;
    emit(output, line, pus);
    hwloc_bitmap_free(pus);
}

static void emit_node(struct stat_output *output, size_t index)
{
    const struct node *node = &output->cluster->nodes[index];
    const struct topo *topo = node->topo;
    const struct domains *sockets = &topo->levels[LEVEL_SOCKET];
    if (output->unit == PER_NODE || (output->unit == PER_SOCKET && !sockets->count))
        emit(output, (struct line){ .node = index }, topo->pus);
    for (int i = 0; output->unit == PER_SOCKET && i < sockets->count; i++)
        emit(output, (struct line){ .node = index, .index = i }, sockets->objects[i]->cpuset);
    for (int i = 0; output->unit == PER_CORE && i < topo->core_count; i++)
        emit(output, (struct line){ .node = index, .index = i }, topo->cores[i]->cpuset);
    for (int i = 0; output->unit == PER_PU && i < topo->pu_limit; i++)
        if (topo_core_of(topo, i) >= 0)
            emit(output, (struct line){ .node = index, .index = i },
                 hwloc_get_pu_obj_by_os_index(topo->tree, (unsigned)i)->cpuset);
    for (size_t i = 0; output->unit == PER_RANK && !node->same_as && i < node->rank_count; i++)
        emit_rank(output, index, &node->ranks[i]);
}

static struct label time_of(const struct stat_output *output)
{
    const int64_t ms = output->cluster->info->start + output->cluster->now;
    const time_t seconds = ms / 1000;
    struct label label = { "" };
    struct tm shares;
    if (output->format == STAT_TABLE) {
        strftime(label.text, sizeof label.text, "%T", localtime_r(&seconds, &shares));
        return label;
    }
    strftime(label.text, sizeof label.text, "%FT%T", gmtime_r(&seconds, &shares));
    return text_label("%s.%03dZ", label.text, (int)(ms % 1000));
}

bool stat_print(struct stat_output *output)
{
    bool any = false;
    output->time = time_of(output);
    for (size_t i = 0; i < output->cluster->count; i++) {
        const struct node *node = &output->cluster->nodes[i];
        if (!node_has_data(node) || !node->interval_ms || node->samples == output->printed[i])
            continue;
        if (!any && output->headed && output->format == STAT_TABLE && output->total_count > 1)
            fputc('\n', output->out);
        output->printed[i] = node->samples;
        emit_node(output, i);
        any = true;
    }
    fflush(output->out);
    return any;
}

static int by_total(const void *a, const void *b)
{
    return by_place(*(struct total *const *)a, *(struct total *const *)b);
}

static void free_total(void *total)
{
    free((char *)((struct total *)total)->line.command);
    free(total);
}

void stat_finish(struct stat_output *output)
{
    output->time = text_label("Average:");
    if (output->total_count) {
        qsort(output->totals, output->total_count, sizeof *output->totals, by_total);
        fputc('\n', output->out);
    } else if (!output->headed && output->format == STAT_CSV) {
        print_heading(output);
    }
    for (size_t i = 0; i < output->total_count; i++) {
        struct total *total = output->totals[i];
        for (int f = 0; f < output->figure_count; f++)
            total->line.figures[f] =
                total->ms[f] > 0 ? (float)(total->sums[f] / total->ms[f]) : NAN;
        print_line(output, &total->line);
    }
    tdestroy(output->tree, free_total);
    free(output->totals);
    free(output->printed);
    free(output);
}
