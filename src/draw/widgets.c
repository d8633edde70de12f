/* The small things that all views draw alike. */
#include "draw/widgets.h"

/* In ASCII a digit is always a rank. Full blocks on neighbouring rows would merge into one slab. */
static wchar_t load_glyph(float percent, bool ascii)
{
    return ascii ? L"_=#"[int_min((int)(percent * 3 / 100), 2)]
                 : L'▁' + int_min((int)(percent * 7 / 100), 6);
}

void draw_load(struct region cell, int style, float percent)
{
    if (isnan(percent))
        region_put(cell, 0, 0, ROLE_MUTED, '?');
    else if (percent < IDLE_BELOW)
        region_put(cell, 0, 0, ROLE_MUTED, L'·');
    else
        region_put(cell, 0, 0, style, load_glyph(percent, cell.ascii));
}

void draw_work(struct region cell, int style, struct core_load load)
{
    if (load.busy >= IDLE_BELOW && 2 * load.waiting > load.busy)
        region_put(cell, 0, 0, style | STYLE_FAINT, L'░');
    else
        draw_load(cell, style, load.busy - load.waiting);
}

static struct region bar_part(struct region line, float percent)
{
    const int cols =
        percent < IDLE_BELOW ? 0 : int_max((int)lroundf(percent * (float)line.cols / 100), 1);
    return region_line(line, 0, 0, cols);
}

void draw_bar(struct region line, int style, struct core_load load)
{
    if (isnan(load.busy)) {
        region_put(line, 0, 0, ROLE_MUTED, '?');
        return;
    }
    region_fill(line, ROLE_MUTED, L'·');
    region_fill(bar_part(line, load.busy), style | STYLE_FAINT, L'░');
    region_fill(bar_part(line, load.busy - load.waiting), style, L'▇');
}

void draw_column(struct region column, int style, float percent)
{
    for (int up = 0; !isnan(percent) && up < column.rows; up++) {
        const float part = (percent * (float)column.rows) - (float)up * 100;
        const struct region cell = region_line(column, column.rows - 1 - up, 0, 1);
        if (part >= 100 + IDLE_BELOW)
            region_put(cell, 0, 0, style, L'█');
        else if (up == 0 || part >= IDLE_BELOW)
            draw_load(cell, style, fminf(part, 100));
    }
}

/* Where there is a hollow part, both go by whole rows, so that no gap is left between them. */
void draw_work_column(struct region column, int style, struct core_load load)
{
    const float rows = (float)column.rows / 100;
    if (isnan(load.busy) || load.waiting * rows < 0.5F) {
        draw_column(column, style, load.busy - load.waiting);
        return;
    }
    const int busy = int_clamp((int)lroundf(load.busy * rows), 1, column.rows);
    const int work = int_min((int)lroundf((load.busy - load.waiting) * rows), busy - 1);
    region_fill(region_below(column, column.rows - busy), style | STYLE_FAINT, L'░');
    region_fill(region_below(column, column.rows - work), style, L'█');
}

void draw_graph(struct region region, int style, struct load_series series, uint64_t intervals)
{
    for (int age = 0; age < region.cols; age++) {
        const struct region column =
            region_part(region, (struct rect){ 0, region.cols - 1 - age, region.rows, 1 });
        const struct core_load load = { series_value(series.busy, intervals, age),
                                        fmaxf(series_value(series.waiting, intervals, age), 0) };
        if (region.rows == 1 && load.waiting > 0)
            draw_work(column, style, load);
        else
            draw_work_column(column, style, load);
    }
}

/* Only the calm middle of the ramp: a screen full of busy rows is good news. */
int heat_style(float percent)
{
    return ROLE_BAR + palette_step(0.25 + 0.48 * fmin(percent / 100, 1));
}

struct label percent_text(float value)
{
    return figure_text(UNIT_PERCENT, value);
}

int draw_note(struct region region, char sign, const char *text)
{
    const struct region room =
        region_part(region, (struct rect){ 0, 3, region.rows, region.cols - 4 });
    region_put(region, 0, 1, (sign == '!' ? ROLE_WARNING : ROLE_ACCENT) | STYLE_BOLD, sign);
    return int_min(region_wrap(room, sign == '!' ? ROLE_WARNING : ROLE_TEXT, text), region.rows);
}

void draw_scale(struct region region, const char *top)
{
    const int axis = region.cols - 1;
    region_fill(region_part(region, (struct rect){ 0, axis, region.rows, 1 }), ROLE_FRAME, L'│');
    region_right(region, 0, axis, ROLE_MUTED, top);
    region_right(region, region.rows - 1, axis, ROLE_MUTED, "0");
}
