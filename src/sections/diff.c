/* Section: two runs side by side. Of a run with several jobs, the one with most CPU time counts. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sections/document.h"
#include "sections/layouts.h"
#include "util/alloc.h"

enum { MAX_TRAITS = 24 + MAX_FIGURES };

struct trait_value {
    char *text;    /* NULL if it is unknown */
    double number; /* NAN unless it is one */
};

/* Numbers are alike within a percentage of the larger, or within so many points. */
struct trait {
    const char *id, *title;
    double percent, points;
    struct trait_value value;
};

/* The first is the run time. */
struct traits {
    struct trait items[MAX_TRAITS];
    size_t count;
};

enum relation { DIFFERENT, ALIKE, NOT_KNOWN, RELATION_COUNT };

static struct trait_value words(const char *text)
{
    return (struct trait_value){ alloc_string(text && !*text ? "none" : text), NAN };
}

static struct trait_value number(double value, struct label text)
{
    return (struct trait_value){ isfinite(value) ? alloc_string(text.text) : NULL, value };
}

static struct trait_value figure(enum figure_unit unit, double value)
{
    return number(value, figure_text(unit, value));
}

/* Each once, in order. It frees the array. */
static struct trait_value distinct(const char **texts, size_t count)
{
    struct buffer joined = { 0 };
    qsort(texts, count, sizeof *texts, text_compare);
    for (size_t i = 0; i < count; i++)
        if (!i || strcmp(texts[i], texts[i - 1]) != 0)
            buffer_printf(&joined, "%s%s", i ? ", " : "", texts[i]);
    free(texts);
    return (struct trait_value){ joined.data, NAN };
}

static const char *model_of(const struct node *node)
{
    return node->machine.topo ? node->machine.topo->cpu->model : NULL;
}

static const char *kernel_of(const struct node *node)
{
    return node->machine.system.kernel;
}

static struct trait_value of_nodes(const struct cluster *cluster,
                                   const char *(*get)(const struct node *))
{
    const char **texts = alloc_zeroed(cluster->count, sizeof *texts);
    size_t count = 0;
    EACH_NODE (node, cluster)
        if ((texts[count] = get(node)))
            count++;
    return distinct(texts, count);
}

static struct trait_value findings_of(const struct summary *summary)
{
    const char **ids = alloc_zeroed(summary->finding_count + 1, sizeof *ids);
    *ids = "none";
    for (size_t i = 0; i < summary->finding_count; i++)
        ids[i] = summary->findings[i].finding.id;
    return distinct(ids, summary->finding_count ? summary->finding_count : 1);
}

static void add(struct traits *traits, struct trait trait)
{
    traits->items[traits->count++] = trait;
}

static void add_time(struct traits *traits, const struct run *run, bool saw_whole_runs)
{
    const double seconds = summary_run_seconds(run->summary, run->cluster);
    const bool is_exact = run->cluster->command_end.is_known;
    add(traits, (struct trait){ "seconds", saw_whole_runs ? "run time" : "time watched", 3,
                                is_exact ? 0.05 : fmax(0.05, run->cluster->interval_ms / 1000.0),
                                number(seconds > 0 ? seconds : NAN,
                                       is_exact && seconds < 100 ? text_label("%.2fs", seconds)
                                                                 : text_duration(seconds)) });
}

static void add_figures(struct traits *traits, const struct summary *summary)
{
    for (const struct figure *row = figures; row->id; row++) {
        const enum figure_unit unit = summary_unit(row);
        struct trait trait = { row->id, row->id, .percent = 3 };
        if (unit == UNIT_PERCENT)
            trait = (struct trait){ row->id, row->id, .points = 3 };
        if (unit == UNIT_BYTES)
            trait = (struct trait){ row->id, row->id, .percent = 10, .points = 1 << 20 };
        if (row->flags & IN_SUMMARY) {
            trait.value = figure(unit, summary_figure(summary, row));
            add(traits, trait);
        }
    }
}

static struct traits traits_of(const struct run *run, bool saw_whole_runs)
{
    static const struct job_summary none;
    const struct summary *summary = run->summary;
    const struct cluster *cluster = run->cluster;
    const struct job_summary *found = summary_main_job(summary), *job = found ? found : &none;
    long busiest_rank;
    const struct job_shares sum = summary_job_shares(job, &busiest_rank);
    const struct shares shares = shares_of(&sum.counts);
    const struct job_memory *memory = &summary->memory.fullest;
    const double used = summary_cores_used(summary),
                 allocated = summary_cores_allocated(summary, cluster);
    const bool saw_ranks = found && !isnan(allocated),
               has_memory = memory->peak > 0 && !*summary->coverage.gaps[GAP_NODES].text;
    const struct trait fixed[] = {
        { "command", "command", 0, 0, words(found ? job->command.text : NULL) },
        { "launcher", "launcher", 0, 0, words(found ? job->launcher.text : NULL) },
        { "ranks", "ranks", 0, 0, figure(UNIT_NUMBER, saw_ranks ? (double)job->max_ranks : NAN) },
        { "placement", "placement", 0, 0, words(saw_ranks ? job->verdict : NULL) },
        { "settings", "settings", 0, 0,
          words(cluster->info->knows_runtimes ? job->settings : NULL) },
        { "libraries", "libraries", 0, 0, words(job->libraries) },
        { "nodes", "nodes", 0, 0, figure(UNIT_NUMBER, (double)cluster->count) },
        { "cpu_model", "CPU", 0, 0, of_nodes(cluster, model_of) },
        { "kernel", "kernel", 0, 0, of_nodes(cluster, kernel_of) },
        { "cores_allocated", "cores allocated", 0, 0, figure(UNIT_NUMBER, round(allocated)) },
        { "cores_used", "cores used", 5, 0, number(used, text_label("%.1f", used)) },
        { "gpu_busy", "GPU load", 0, 5,
          figure(UNIT_PERCENT, summary->whole.gpu_busy / summary->whole.gpus) },
        { "own", "own code", 0, 3, figure(UNIT_PERCENT, shares.percent[CODE_OWN]) },
        { "mpi", "in MPI", 0, 3, figure(UNIT_PERCENT, shares.percent[CODE_MPI]) },
        { "openmp", "in OpenMP", 0, 3, figure(UNIT_PERCENT, shares.percent[CODE_OPENMP]) },
        { "imbalance", "imbalance", 0, 5, figure(UNIT_PERCENT, job_shares_imbalance(&sum)) },
        { "memory_peak", "peak memory", 5, 0, figure(UNIT_BYTES, has_memory ? memory->peak : NAN) },
        { "memory_limit", "memory limit", 1, 0,
          figure(UNIT_BYTES, has_memory ? memory->limit : NAN) },
    };
    _Static_assert(COUNT_OF(fixed) + 2 + MAX_FIGURES <= MAX_TRAITS, "raise MAX_TRAITS");
    struct traits traits = { 0 };
    add_time(&traits, run, saw_whole_runs);
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        add(&traits, fixed[i]);
    add_figures(&traits, summary);
    add(&traits, (struct trait){ "findings", "findings", 0, 0, findings_of(summary) });
    return traits;
}

static void traits_clear(struct traits traits[2])
{
    for (size_t i = 0; i < traits->count; i++) {
        free(traits[0].items[i].value.text);
        free(traits[1].items[i].value.text);
    }
}

static enum relation relation_of(const struct traits traits[2], size_t index)
{
    const struct trait *first = &traits[0].items[index], *second = &traits[1].items[index];
    const struct trait_value *a = &first->value, *b = &second->value;
    if (!a->text || !b->text)
        return NOT_KNOWN;
    const double allowed = fmax(fmax(first->points, second->points),
                                fmax(a->number, b->number) * first->percent / 100);
    return strcmp(a->text, b->text) == 0 || fabs(a->number - b->number) <= allowed ? ALIKE
                                                                                   : DIFFERENT;
}

static bool saw_whole_runs(const struct run runs[2])
{
    return summary_saw_whole_run(runs[0].summary, runs[0].cluster) &&
           summary_saw_whole_run(runs[1].summary, runs[1].cluster);
}

static json_t *value_of(const struct trait_value *value)
{
    return isnan(value->number) ? data_text(value->text) : data_real(value->number);
}

/* Of more than two runs, the first of each of the two fastest layouts. */
static void choose_pair(const struct subject *subject, struct run pair[2])
{
    AUTO_CLEAR(layouts_clear)
    struct layouts layouts = layouts_of(subject->runs, subject->run_count);
    for (size_t i = 0; i < 2; i++)
        pair[i] =
            subject
                ->runs[subject->run_count > 2 && layouts.count > 1 ? layouts.groups[i].runs.items[0]
                                                                   : i];
}

static json_t *data(const struct subject *subject)
{
    struct run runs[2];
    choose_pair(subject, runs);
    struct traits traits[2] = { traits_of(&runs[0], saw_whole_runs(runs)),
                                traits_of(&runs[1], saw_whole_runs(runs)) };
    json_t *lists[RELATION_COUNT] = { json_array(), json_array(), json_array() };
    for (size_t i = 0; i < traits->count; i++)
        json_array_append_new(lists[relation_of(traits, i)],
                              json_pack("{ss ss s[oo]}", "id", traits->items[i].id, "what",
                                        traits->items[i].title, "values",
                                        value_of(&traits[0].items[i].value),
                                        value_of(&traits[1].items[i].value)));
    traits_clear(traits);
    json_t *summaries = json_array();
    for (size_t i = 0; i < subject->run_count; i++)
        json_array_append_new(
            summaries,
            document_data(summary_sections, &(struct subject){ .runs = &subject->runs[i] }));
    return json_pack("{so so so so}", "different", lists[DIFFERENT], "alike", lists[ALIKE],
                     "unknown", lists[NOT_KNOWN], "runs", summaries);
}

/* A long value gets a line of its own. */
static void show_pair(struct page *page, const char *title, const char *a, const char *b)
{
    static const struct column columns[] = { { .cols = 15, .gap = 1, .left = true },
                                             { .cols = 30, .gap = 2, .left = true },
                                             { .gap = 2 } };
    const bool is_long = text_cols(a) > columns[1].cols;
    page_table(page, columns, COUNT_OF(columns));
    page_row(page,
             (struct value[]){ value_text(title), value_text(a), value_text(is_long ? "" : b) });
    if (is_long && strcmp(a, b) != 0)
        page_row(page,
                 (struct value[]){ value_text("        against"), value_text(b), value_text("") });
}

static void show_runs(struct page *page, const struct run runs[2])
{
    char *jobs[2];
    for (size_t i = 0; i < 2; i++) {
        const struct label gap = coverage_first_gap(&runs[i].summary->coverage);
        jobs[i] = session_info_job_text(runs[i].cluster->info, runs[i].summary->end);
        if (*gap.text) {
            page_line(page, 0, "Not all of %s was seen: %s.", runs[i].name, gap.text);
            page_gap(page);
        }
    }
    show_pair(page, "", runs[0].name, runs[1].name);
    show_pair(page, "", session_info_date(runs[0].cluster->info, 0).text,
              session_info_date(runs[1].cluster->info, 0).text);
    if (jobs[0] || jobs[1])
        show_pair(page, "", jobs[0] ? jobs[0] : "no batch job", jobs[1] ? jobs[1] : "no batch job");
    free(jobs[0]);
    free(jobs[1]);
}

static void show(struct page *page, const struct subject *subject)
{
    static const char *const headings[RELATION_COUNT] = { "Different:", "Alike:",
                                                          "Not known of both:" };
    struct run runs[2];
    choose_pair(subject, runs);
    struct traits traits[2] = { traits_of(&runs[0], saw_whole_runs(runs)),
                                traits_of(&runs[1], saw_whole_runs(runs)) };
    page_gap(page);
    show_runs(page, runs);
    for (enum relation relation = 0; relation < (subject->run_count > 2 ? ALIKE : RELATION_COUNT);
         relation++) {
        for (size_t i = 0, count = 0; i < traits->count; i++) {
            const char *a = traits[0].items[i].value.text, *b = traits[1].items[i].value.text;
            if (relation_of(traits, i) != relation)
                continue;
            if (!count++)
                page_line(page, 0, "%s", headings[relation]);
            show_pair(page, traits->items[i].title, a ? a : "unknown", b ? b : "unknown");
        }
    }
    traits_clear(traits);
}

const struct section diff_section = { data, show };
