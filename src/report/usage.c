/* The lines of `stat`. */
#include "report/usage.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "report/document.h"
#include "util/alloc.h"

const char *const usage_unit_names[] = { "node", "socket", "core", "pu", "rank", NULL };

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

struct usage {
    const struct cluster *cluster;
    enum usage_unit unit;
    enum usage_format format;
    FILE *out;
    int name_cols, figure_count;
    unsigned *printed; /* each node's count of samples */
    struct label time;
    bool headed;
    void *tree; /* of the totals */
    struct total **totals;
    size_t total_count;
};

struct usage *usage_create(const struct cluster *cluster, enum usage_unit unit,
                           enum usage_format format, FILE *out)
{
    struct usage *usage = alloc_zeroed(1, sizeof *usage);
    *usage =
        (struct usage){ cluster,        unit,
                        format,         out,
                        .name_cols = 4, .figure_count = unit == PER_RANK ? FIGURES : PU_COLUMNS };
    usage->printed = alloc_zeroed(cluster->count, sizeof *usage->printed);
    for (size_t i = 0; i < cluster->count; i++)
        if ((int)strlen(cluster->nodes[i].name) > usage->name_cols)
            usage->name_cols = (int)strlen(cluster->nodes[i].name);
    return usage;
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

static void print_heading(const struct usage *usage)
{
    const bool csv = usage->format == USAGE_CSV;
    if (csv)
        fputs("time,node", usage->out);
    else
        fprintf(usage->out, "%-8s  %-*s", "time", usage->name_cols, "node");
    if (usage->unit != PER_NODE)
        fprintf(usage->out, csv ? ",%s" : " %6s", usage_unit_names[usage->unit]);
    for (int f = 0; f < usage->figure_count; f++)
        fprintf(usage->out, csv ? ",%s" : " %8s",
                text_label(csv ? "%s" : "%%%s", figure_names[f]).text);
    fputs(usage->unit != PER_RANK ? "\n" : csv ? ",pid,command,job\n" : "  command\n", usage->out);
}

static void print_json(const struct usage *usage, const struct line *line)
{
    json_t *object = json_pack("{ss ss}", "time", usage->time.text, "node",
                               usage->cluster->nodes[line->node].name);
    if (usage->unit != PER_NODE)
        json_object_set_new(object, usage_unit_names[usage->unit], json_integer(line->index));
    for (int f = 0; f < usage->figure_count; f++)
        json_object_set_new(object, figure_names[f], document_percent(line->figures[f]));
    if (usage->unit == PER_RANK) {
        json_object_set_new(object, "pid", json_integer(line->pid));
        json_object_set_new(object, "command", json_string(line->command));
        json_object_set_new(object, "job", json_string(line->job));
    }
    json_dumpf(object, usage->out, JSON_COMPACT | JSON_REAL_PRECISION(12));
    json_decref(object);
}

static void print_line(const struct usage *usage, const struct line *line)
{
    FILE *out = usage->out;
    const char *name = usage->cluster->nodes[line->node].name;
    const bool csv = usage->format == USAGE_CSV;
    if (usage->format == USAGE_JSON) {
        print_json(usage, line);
        fputc('\n', out);
        return;
    }
    fprintf(out, csv ? "%s,%*s" : "%-8s  %-*s", usage->time.text, csv ? 0 : usage->name_cols, name);
    if (usage->unit != PER_NODE)
        fprintf(out, csv ? ",%ld" : " %6ld", line->index);
    for (int f = 0; f < usage->figure_count; f++) {
        if (isnan(line->figures[f]))
            fputs(csv ? "," : "        ?", out);
        else
            fprintf(out, csv ? ",%.2f" : " %8.2f", line->figures[f]);
    }
    if (usage->unit == PER_RANK && csv) {
        fprintf(out, ",%d", line->pid);
        print_csv_text(out, line->command);
        print_csv_text(out, line->job);
    } else if (usage->unit == PER_RANK) {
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

static void add_to_total(struct usage *usage, const struct line *line, double ms)
{
    struct total *const *found = tfind(line, &usage->tree, by_place),
                        *total = found ? *found : NULL;
    if (!total) {
        *ARRAY_PUSH(usage->totals, usage->total_count) = total = alloc_zeroed(1, sizeof *total);
        total->line = *line;
        total->line.command = alloc_string(line->command);
        alloc_check(tsearch(total, &usage->tree, by_place));
    }
    for (int f = 0; f < usage->figure_count; f++) {
        total->sums[f] += isnan(line->figures[f]) ? 0 : line->figures[f] * ms;
        total->ms[f] += isnan(line->figures[f]) ? 0 : ms;
    }
}

/* The five shares are the mean over those of the PUs that are known. */
static void emit(struct usage *usage, struct line line, hwloc_const_bitmap_t pus)
{
    const struct node *node = &usage->cluster->nodes[line.node];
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
    if (!usage->headed && usage->format != USAGE_JSON)
        print_heading(usage);
    usage->headed = true;
    print_line(usage, &line);
    if (usage->format == USAGE_TABLE)
        add_to_total(usage, &line, (double)node->interval_ms);
}

/* A rank's shares are those of the PUs where it ran: the rest of a wide mask is others'. */
static void emit_rank(struct usage *usage, size_t node, const struct rank *rank)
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
    emit(usage, line, pus);
    hwloc_bitmap_free(pus);
}

static void emit_node(struct usage *usage, size_t index)
{
    const struct node *node = &usage->cluster->nodes[index];
    const struct topo *topo = node->topo;
    const struct domains *sockets = &topo->levels[LEVEL_SOCKET];
    if (usage->unit == PER_NODE || (usage->unit == PER_SOCKET && !sockets->count))
        emit(usage, (struct line){ .node = index }, topo->pus);
    for (int i = 0; usage->unit == PER_SOCKET && i < sockets->count; i++)
        emit(usage, (struct line){ .node = index, .index = i }, sockets->objects[i]->cpuset);
    for (int i = 0; usage->unit == PER_CORE && i < topo->core_count; i++)
        emit(usage, (struct line){ .node = index, .index = i }, topo->cores[i]->cpuset);
    for (int i = 0; usage->unit == PER_PU && i < topo->pu_limit; i++)
        if (topo_core_of(topo, i) >= 0)
            emit(usage, (struct line){ .node = index, .index = i },
                 hwloc_get_pu_obj_by_os_index(topo->tree, (unsigned)i)->cpuset);
    for (size_t i = 0; usage->unit == PER_RANK && !node->same_as && i < node->rank_count; i++)
        emit_rank(usage, index, &node->ranks[i]);
}

static struct label time_of(const struct usage *usage)
{
    const int64_t ms = usage->cluster->subject->start + usage->cluster->now;
    const time_t seconds = ms / 1000;
    struct label label = { "" };
    struct tm parts;
    if (usage->format == USAGE_TABLE) {
        strftime(label.text, sizeof label.text, "%T", localtime_r(&seconds, &parts));
        return label;
    }
    strftime(label.text, sizeof label.text, "%FT%T", gmtime_r(&seconds, &parts));
    return text_label("%s.%03dZ", label.text, (int)(ms % 1000));
}

bool usage_print(struct usage *usage)
{
    bool any = false;
    usage->time = time_of(usage);
    for (size_t i = 0; i < usage->cluster->count; i++) {
        const struct node *node = &usage->cluster->nodes[i];
        if (!node_has_picture(node) || !node->interval_ms || node->samples == usage->printed[i])
            continue;
        if (!any && usage->headed && usage->format == USAGE_TABLE && usage->total_count > 1)
            fputc('\n', usage->out);
        usage->printed[i] = node->samples;
        emit_node(usage, i);
        any = true;
    }
    fflush(usage->out);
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

void usage_finish(struct usage *usage)
{
    usage->time = text_label("Average:");
    if (usage->total_count) {
        qsort(usage->totals, usage->total_count, sizeof *usage->totals, by_total);
        fputc('\n', usage->out);
    } else if (!usage->headed && usage->format == USAGE_CSV) {
        print_heading(usage);
    }
    for (size_t i = 0; i < usage->total_count; i++) {
        struct total *total = usage->totals[i];
        for (int f = 0; f < usage->figure_count; f++)
            total->line.figures[f] =
                total->ms[f] > 0 ? (float)(total->sums[f] / total->ms[f]) : NAN;
        print_line(usage, &total->line);
    }
    tdestroy(usage->tree, free_total);
    free(usage->totals);
    free(usage->printed);
    free(usage);
}
