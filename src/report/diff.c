/* Two runs side by side. Of a run with several jobs, the one with most CPU time is compared. */
#include "report/diff.h"

#include "figures/figures.h"
#include "report/document.h"
#include "report/summary_json.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

enum { TITLE_COLS = 16, VALUE_COLS = 30 };

/* `text` is NULL if it is unknown, and `number` NAN unless it is one. */
struct cell {
    char *text;
    double number;
    double error; /* by which the number may be off */
};

enum relation { DIFFERENT, ALIKE, NOT_KNOWN, RELATION_COUNT };

static const struct job_summary *main_job(const struct summary *summary)
{
    const struct job_summary *busiest = NULL;
    double most = -1;
    for (size_t j = 0; j < summary->job_count; j++) {
        double cpu = 0;
        for (size_t i = 0; i < summary->jobs[j]->rank_count; i++)
            cpu += summary->jobs[j]->ranks[i].cpu;
        busiest = cpu > most ? summary->jobs[j] : busiest;
        most = fmax(most, cpu);
    }
    return busiest;
}

static struct cell words(const char *text)
{
    return (struct cell){ alloc_string(text && !*text ? "none" : text), NAN, 0 };
}

static struct cell number(double value, struct label text)
{
    return (struct cell){ isfinite(value) ? alloc_string(text.text) : NULL, value, 0 };
}

static struct cell figure(enum figure_unit unit, double value)
{
    return number(value, figure_text(unit, value));
}

/* Each once, in order. It frees the array. */
static struct cell distinct(const char **texts, size_t count)
{
    struct buffer joined = { 0 };
    qsort(texts, count, sizeof *texts, text_compare);
    for (size_t i = 0; i < count; i++)
        if (!i || strcmp(texts[i], texts[i - 1]) != 0)
            buffer_printf(&joined, "%s%s", i ? ", " : "", texts[i]);
    free(texts);
    return (struct cell){ joined.data, NAN, 0 };
}

static const char *model_of(const struct node *node)
{
    return node->machine.topo ? node->machine.topo->cpu->model : NULL;
}

static const char *kernel_of(const struct node *node)
{
    return node->machine.system.kernel;
}

static struct cell of_nodes(const struct cluster *cluster, const char *(*get)(const struct node *))
{
    const char **texts = alloc_zeroed(cluster->count, sizeof *texts);
    size_t count = 0;
    for (size_t i = 0; i < cluster->count; i++)
        if ((texts[count] = get(&cluster->nodes[i])))
            count++;
    return distinct(texts, count);
}

static struct cell findings_of(const struct summary *summary)
{
    const char **ids = alloc_zeroed(summary->episode_count + 1, sizeof *ids);
    *ids = "none";
    for (size_t i = 0; i < summary->episode_count; i++)
        ids[i] = summary->episodes[i]->check->id;
    return distinct(ids, summary->episode_count ? summary->episode_count : 1);
}

/* Numbers are alike within a percentage of the larger, or within so many points. */
static const struct {
    const char *title;
    double percent, points;
} rows[] = {
    { "run time", 3, 0.05 },    { "command", 0, 0 },      { "launcher", 0, 0 },
    { "ranks", 0, 0 },          { "placement", 0, 0 },    { "settings", 0, 0 },
    { "libraries", 0, 0 },      { "nodes", 0, 0 },        { "CPU", 0, 0 },
    { "clock", 3, 0 },          { "kernel", 0, 0 },       { "cores allocated", 0, 0 },
    { "cores used", 5, 0 },     { "GPU load", 0, 5 },     { "own code", 0, 3 },
    { "in MPI", 0, 3 },         { "in OpenMP", 0, 3 },    { "imbalance", 0, 5 },
    { "peak memory", 5, 0 },    { "memory limit", 1, 0 }, { "read", 10, 1 << 20 },
    { "written", 10, 1 << 20 }, { "findings", 0, 0 },
};
enum { ROW_COUNT = COUNT_OF(rows) };

struct column {
    struct cell cells[ROW_COUNT];
};

/* In the order of `rows`. */
static struct column column_of(const struct diff_run *run)
{
    static const struct job_summary none;
    const struct summary *summary = run->summary;
    const struct stretch *whole = &summary->whole;
    const struct job_summary *found = main_job(summary), *job = found ? found : &none;
    long busiest_rank;
    const struct job_shares sum = summary_job_shares(job, &busiest_rank);
    const struct shares shares = shares_of(&sum.counts);
    const double seconds = summary_run_seconds(summary, run->cluster),
                 used = summary_cores_used(summary);
    const struct job_memory *memory = &summary->memory.fullest;
    const double allocated = summary_cores_allocated(summary, run->cluster);
    const bool has_gap = *summary->coverage.gaps[GAP_NODES].text;
    const bool saw_ranks = found && !isnan(allocated), has_memory = memory->peak > 0 && !has_gap,
               has_io = summary->knows_io && !has_gap;
    struct column column = { {
        number(seconds > 0 ? seconds : NAN, run->cluster->command_end.is_known && seconds < 100
                                                ? text_label("%.2fs", seconds)
                                                : text_duration(seconds)),
        words(found ? job->command.text : NULL),
        words(found ? job->launcher.text : NULL),
        figure(UNIT_NUMBER, saw_ranks ? (double)job->max_ranks : NAN),
        words(saw_ranks ? job->verdict : NULL),
        words(run->cluster->info->knows_runtimes ? job->settings : NULL),
        words(job->libraries),
        figure(UNIT_NUMBER, (double)run->cluster->count),
        of_nodes(run->cluster, model_of),
        number(summary->clock / summary->clock_count,
               text_label("%.0f MHz", summary->clock / summary->clock_count)),
        of_nodes(run->cluster, kernel_of),
        figure(UNIT_NUMBER, round(allocated)),
        number(used, text_label("%.1f", used)),
        figure(UNIT_PERCENT, whole->gpu_busy / whole->gpus),
        figure(UNIT_PERCENT, shares.percent[CODE_OWN]),
        figure(UNIT_PERCENT, shares.percent[CODE_MPI]),
        figure(UNIT_PERCENT, shares.percent[CODE_OPENMP]),
        figure(UNIT_PERCENT, job_shares_imbalance(&sum)),
        figure(UNIT_BYTES, has_memory ? memory->peak : NAN),
        figure(UNIT_BYTES, has_memory ? memory->limit : NAN),
        figure(UNIT_BYTES, has_io ? summary->read : NAN),
        figure(UNIT_BYTES, has_io ? summary->written : NAN),
        findings_of(summary),
    } };
    column.cells->error =
        run->cluster->command_end.is_known ? 0 : run->cluster->interval_ms / 1000.0;
    return column;
}

static enum relation relation_of(size_t row, const struct column columns[2])
{
    const struct cell *a = &columns[0].cells[row], *b = &columns[1].cells[row];
    if (!a->text || !b->text)
        return NOT_KNOWN;
    const double allowed = fmax(fmax(rows[row].points, fmax(a->error, b->error)),
                                fmax(a->number, b->number) * rows[row].percent / 100);
    return strcmp(a->text, b->text) == 0 || fabs(a->number - b->number) <= allowed ? ALIKE
                                                                                   : DIFFERENT;
}

static void columns_clear(struct column columns[2])
{
    for (size_t row = 0; row < ROW_COUNT; row++) {
        free(columns[0].cells[row].text);
        free(columns[1].cells[row].text);
    }
}

/* A long value gets a line of its own. */
static void print_row(FILE *out, const char *title, const char *a, const char *b)
{
    fprintf(out, "%-*s  %-*s", TITLE_COLS, title, VALUE_COLS, a);
    if (strlen(a) <= VALUE_COLS)
        fprintf(out, "  %s\n", b);
    else if (strcmp(a, b) != 0)
        fprintf(out, "\n%*s  %s\n", TITLE_COLS, "against", b);
    else
        fputc('\n', out);
}

static bool saw_whole_runs(const struct diff_run runs[2])
{
    return summary_saw_whole_run(runs[0].summary, runs[0].cluster) &&
           summary_saw_whole_run(runs[1].summary, runs[1].cluster);
}

static const char *title_of(size_t row, const struct diff_run runs[2])
{
    return row == 0 && !saw_whole_runs(runs) ? "time watched" : rows[row].title;
}

static void print_verdict(FILE *out, const struct diff_run runs[2], const struct column columns[2])
{
    const double a = columns[0].cells->number, b = columns[1].cells->number;
    if (runs[0].cluster->command_failed || runs[1].cluster->command_failed)
        fprintf(out, "Which is faster is unknown, since the command of %s failed.\n\n",
                runs[runs[0].cluster->command_failed ? 0 : 1].name);
    else if (!saw_whole_runs(runs))
        fputs("Which ran longer is unknown, since not both were watched from start to end.\n\n",
              out);
    else if (relation_of(0, columns) == DIFFERENT)
        fprintf(out, "%s ran %.0f%% %s than %s.\n\n", runs[1].name, fabs(100 * (b / a - 1)),
                b > a ? "longer" : "shorter", runs[0].name);
    else if (relation_of(0, columns) == ALIKE)
        fputs("Both ran about as long.\n\n", out);
}

void diff_print(FILE *out, const struct diff_run runs[2])
{
    static const char *const headings[RELATION_COUNT] = { "Different:", "Alike:",
                                                          "Not known of both:" };
    struct column columns[2] = { column_of(&runs[0]), column_of(&runs[1]) };
    print_verdict(out, runs, columns);
    for (size_t i = 0; i < 2; i++)
        if (*coverage_first_gap(&runs[i].summary->coverage).text)
            fprintf(out, "Not all of %s was seen: %s.\n\n", runs[i].name,
                    coverage_first_gap(&runs[i].summary->coverage).text);
    print_row(out, "", runs[0].name, runs[1].name);
    print_row(out, "", session_info_date(runs[0].cluster->info, 0).text,
              session_info_date(runs[1].cluster->info, 0).text);
    char *jobs[2] = { session_info_job_text(runs[0].cluster->info, runs[0].summary->end),
                      session_info_job_text(runs[1].cluster->info, runs[1].summary->end) };
    if (jobs[0] || jobs[1])
        print_row(out, "", jobs[0] ? jobs[0] : "no batch job", jobs[1] ? jobs[1] : "no batch job");
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++) {
        for (size_t row = 0, count = 0; row < ROW_COUNT; row++) {
            const char *a = columns[0].cells[row].text, *b = columns[1].cells[row].text;
            if (relation_of(row, columns) != relation)
                continue;
            if (!count++)
                fprintf(out, "%s\n", headings[relation]);
            print_row(out, text_label(" %s", title_of(row, runs)).text, a ? a : "unknown",
                      b ? b : "unknown");
        }
    }
    free(jobs[0]);
    free(jobs[1]);
    columns_clear(columns);
}

static json_t *value_of(const struct cell *cell)
{
    return isnan(cell->number) ? document_text(cell->text) : document_value(cell->number);
}

json_t *diff_json(const struct diff_run runs[2])
{
    struct column columns[2] = { column_of(&runs[0]), column_of(&runs[1]) };
    json_t *lists[RELATION_COUNT] = { json_array(), json_array(), json_array() };
    for (size_t row = 0; row < ROW_COUNT; row++)
        json_array_append_new(lists[relation_of(row, columns)],
                              json_pack("{ss s[oo]}", "what", title_of(row, runs), "values",
                                        value_of(&columns[0].cells[row]),
                                        value_of(&columns[1].cells[row])));
    columns_clear(columns);
    return json_pack("{si so so so s[oo]}", "format", DOCUMENT_FORMAT, "different",
                     lists[DIFFERENT], "alike", lists[ALIKE], "unknown", lists[NOT_KNOWN], "runs",
                     summary_json(runs[0].summary, runs[0].cluster),
                     summary_json(runs[1].summary, runs[1].cluster));
}
