/* The table of ranks. */
#include "sections/rank_table.h"

#include <stdlib.h>
#include <string.h>

#include "model/activity.h"
#include "placement/threading.h"
#include "util/alloc.h"

enum { NOTE_INDENT = 9, FIRST_FIGURE = 4, MAX_COLUMNS = FIRST_FIGURE + MAX_FIGURES + 2 };

struct column rank_table_column(const struct figure *figure)
{
    return (
        struct column){ figure->title, figure->id,       figure->cols,
                        .gap = 1,      .figure = figure, .terminal_cols = figure->terminal_cols };
}

struct value rank_table_value(const struct column *column, struct figure_target target)
{
    const struct rank *rank = target.rank;
    if (column->figure)
        return figure_shows_stop(column->figure, target)
                   ? value_text("stop")
                   : value_number(column->figure->unit, figure_value(column->figure, target));
    switch (column->field) {
    case FIELD_RANK:
        return value_number(UNIT_NUMBER, (double)rank->number);
    case FIELD_NODE:
        return value_text(target.node->name);
    case FIELD_PID:
        return value_number(UNIT_NUMBER, rank->process->pid);
    case FIELD_COMMAND:
        return value_text(rank->process->program->command);
    case FIELD_MASK:
        return (struct value){ .cpus = rank->cpus };
    case FIELD_STATE:
        return value_text(rank_state_names[activity_state(rank)]);
    case FIELD_JOB_NAME:
        return value_text(rank->job->name);
    default:
        return value_text(rank->job->id);
    }
}

static struct figure_target target_of(const struct cluster *cluster, struct rank_ref ref)
{
    return (struct figure_target){ &cluster->nodes[ref.node],
                                   .rank = placement_rank(cluster, ref) };
}

static bool is_shown(const struct figure *figure, const struct cluster *cluster,
                     const struct placement *placement)
{
    bool shows = !(figure->flags & HIDES_IF_ZERO);
    for (size_t i = 0; !shows && i < placement->rank_count; i++)
        shows = figure_value(figure, target_of(cluster, placement->ranks[i])) > figure->noise;
    return shows;
}

/* The last column is for remarks. Returns how many there are. `titles` holds those of figures. */
static size_t choose_columns(struct column *columns, struct label *titles,
                             const struct cluster *cluster, const struct placement *placement)
{
    size_t count = 0;
    int name_cols = text_cols("NODE");
    EACH_PART (part, placement)
        name_cols = int_max(name_cols, text_cols(cluster->nodes[part->node].name));
    columns[count++] = (struct column){ placement->job->is_tasks ? "PROC" : "RANK", .cols = 6,
                                        .field = FIELD_RANK };
    columns[count++] =
        (struct column){ "NODE", .cols = name_cols, .gap = 1, .left = true, .field = FIELD_NODE };
    columns[count++] = (struct column){ "PID", .cols = 7, .gap = 1, .field = FIELD_PID };
    columns[count++] =
        (struct column){ "COMMAND", .cols = 15, .gap = 1, .left = true, .field = FIELD_COMMAND };
    EACH_FIGURE (figure, OF_RANK, IN_REPORT) {
        if (!is_shown(figure, cluster, placement))
            continue;
        titles[count] = text_label("%s%s", figure->title, figure->unit == UNIT_PERCENT ? "%" : "");
        columns[count] = rank_table_column(figure);
        columns[count].title = titles[count].text;
        columns[count++].is_bare = true;
    }
    columns[count++] = (struct column){ "MASK", .gap = 2, .field = FIELD_MASK };
    columns[count++] = (struct column){ .gap = 2 };
    return count;
}

static struct label remarks_on(struct figure_target target)
{
    hwloc_const_bitmap_t cpuset = rank_cpuset(target.rank);
    const enum rank_state state = activity_state(target.rank);
    struct label remarks = { "" };
    if (cpuset && !hwloc_bitmap_isincluded(target.node->machine.topo->pus, cpuset))
        remarks = text_label("(cpuset %s)", cpus_label(cpuset, 60).text);
    if (state == RANK_SLEEPING || state == RANK_BLOCKED)
        remarks = text_label("%s%s(%s)", remarks.text, *remarks.text ? "  " : "",
                             rank_state_names[state]);
    return remarks;
}

/* A line for each run of threads of one process with one mask. It starts with no number, so that a
 * script that reads the ranks' lines can tell them apart. */
static void show_threads(struct page *page, const struct demand *first, const struct demand *end)
{
    for (const struct demand *at = first, *next; at < end; at = next) {
        float run = 0, wait = 0;
        LOCAL_BITMAP(seen);
        for (next = at; next < end && next->process == at->process &&
                        hwloc_bitmap_isequal(next->cpus, at->cpus);
             next++) {
            run += next->thread->run;
            wait += next->thread->wait;
            if (next->thread->cpu >= 0)
                hwloc_bitmap_set(seen, (unsigned)next->thread->cpu);
        }
        struct label who = text_label("thread %d", at->thread->tid);
        if (next - at > 1)
            who = text_label("%td threads", next - at);
        if (at->process != at->rank->process)
            who = text_label("%s%sprocess %d", next - at > 1 ? who.text : "",
                             next - at > 1 ? " of " : "", at->process->pid);
        page_line(page, NOTE_INDENT, "+ %s: mask %s, seen on %s, CPU %s, queued %s", who.text,
                  cpus_label(at->cpus, 40).text, cpus_label(seen, 30).text,
                  figure_text(UNIT_PERCENT, run).text, figure_text(UNIT_PERCENT, wait).text);
    }
}

static void show_settings(struct page *page, const struct rank *rank, char **before)
{
    char *settings = threading_settings_text(rank);
    if (*before ? strcmp(settings, *before) != 0 : *settings)
        page_line(page, NOTE_INDENT, "+ from this %s on: %s", job_noun(rank->job),
                  *settings ? settings : "no settings");
    free(*before);
    *before = settings;
}

void rank_table_show(struct page *page, const struct cluster *cluster,
                     const struct demands *demands, const struct placement *placement,
                     const bool *is_shown_node)
{
    struct column columns[MAX_COLUMNS];
    struct label titles[MAX_COLUMNS];
    struct value values[MAX_COLUMNS];
    AUTO_FREE char *settings = NULL;
    const size_t count = choose_columns(columns, titles, cluster, placement);
    page_table(page, columns, count);
    page_titles(page);
    size_t left_out = 0;
    for (size_t i = 0; i < placement->rank_count; i++) {
        left_out += !is_shown_node[placement->ranks[i].node];
        if (!is_shown_node[placement->ranks[i].node])
            continue;
        const struct figure_target target = target_of(cluster, placement->ranks[i]);
        const struct label remarks = remarks_on(target);
        for (size_t c = 0; c + 1 < count; c++)
            values[c] = rank_table_value(&columns[c], target);
        values[count - 1] = value_text(remarks.text);
        page_row(page, values);
        show_settings(page, target.rank, &settings);
        const struct demands *own = &demands[placement->ranks[i].node];
        const size_t *first = &own->first[target.rank - target.node->ranks.items];
        if (target.rank->busy_threads > 1)
            show_threads(page, &own->items[first[0]], &own->items[first[1]]);
    }
    if (left_out)
        page_line(page, NOTE_INDENT, "+ %s on alike nodes; --all shows them",
                  text_count(left_out, job_noun(placement->job)).text);
    page_gap(page);
}
