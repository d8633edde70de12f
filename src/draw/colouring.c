/* What the colour of a rank shows. */
#include "draw/colouring.h"

#include "figures/figures.h"

const char *const colour_by_names[COLOUR_BY_COUNT] = { "rank", "job", "load", "time in MPI",
                                                       "memory" };

/* NULL if it is by no figure. */
static const struct figure *figure_of(enum colour_by by)
{
    static const char *const ids[COLOUR_BY_COUNT] = {
        [COLOUR_BY_LOAD] = "cpu_per_thread", [COLOUR_BY_MPI] = "mpi", [COLOUR_BY_MEMORY] = "memory"
    };
    return ids[by] ? figure_named(OF_RANK, ids[by]) : NULL;
}

struct colouring colouring_of(enum colour_by by, const struct cluster *cluster)
{
    if (by != COLOUR_BY_MEMORY)
        return (struct colouring){ by, 100 };
    const struct figure *figure = figure_of(by);
    double top = NAN;
    EACH_NODE (node, cluster)
        EACH_RANK (rank, node)
            top = fmax(top, figure_value(figure, (struct figure_target){ node, .rank = rank }));
    return (struct colouring){ by, top };
}

int colouring_style(struct colouring colouring, enum role role, const struct node *node,
                    const struct rank *rank)
{
    const size_t order = (size_t)(rank - node->ranks.items);
    if (colouring.by == COLOUR_BY_JOB)
        return (int)role + palette_distinct_step(rank->job->index);
    if (colouring.by == COLOUR_BY_RANK && node->ranks.count <= DISTINCT_STEPS)
        return (int)role + palette_distinct_step(order);
    if (colouring.by == COLOUR_BY_RANK)
        return (int)role + palette_step(((double)order + 0.5) / (double)node->ranks.count);
    const double part =
        figure_value(figure_of(colouring.by), (struct figure_target){ node, .rank = rank }) /
        colouring.top;
    return isnan(part) ? ROLE_MUTED : (int)role + palette_step(part);
}

int colouring_legend(struct colouring colouring, size_t ranks, struct region line, int first,
                     int end)
{
    if (!ranks || (colouring.by == COLOUR_BY_RANK && ranks <= DISTINCT_STEPS))
        return end;
    const struct figure *figure = figure_of(colouring.by);
    const int steps = colouring.by == COLOUR_BY_JOB ? 0 : RAMP_STEPS;
    struct label low = { " first rank " }, high = { " last " };
    if (figure) {
        low = text_label(" %s 0 ", colour_by_names[colouring.by]);
        high = text_label(" %s ", figure_text(figure->unit, colouring.top).text);
    } else if (colouring.by == COLOUR_BY_JOB) {
        low = text_label(" a colour for each job");
        high = text_label(" ");
    }
    const int start = end - text_cols(low.text) - steps - text_cols(high.text);
    if (start < first)
        return end;
    int col = region_print(line, 0, start, ROLE_MUTED, "%s", low.text);
    for (int step = 0; step < steps; step++)
        region_put(line, 0, col++, ROLE_BAR + step, L'▇');
    region_print(line, 0, col, ROLE_MUTED, "%s", high.text);
    return start;
}
