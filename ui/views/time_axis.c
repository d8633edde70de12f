/* Time across the columns of a region. */
#include "ui/views/time_axis.h"

enum { MAX_INTERVAL_COLS = 4, LABEL_COLS = 7 };

struct time_axis time_axis_fit(const struct cluster *cluster, int cols)
{
    const int known =
        cluster->intervals < HISTORY_LENGTH ? (int)cluster->intervals : HISTORY_LENGTH;
    const int width = int_clamp((cols + known / 2) / int_max(known, 1), 1, MAX_INTERVAL_COLS);
    return (struct time_axis){ cols, int_clamp(cols / width, 0, known), width };
}

int time_axis_age(const struct time_axis *axis, int col)
{
    return (axis->cols - 1 - col) / axis->width;
}

int time_axis_col(const struct time_axis *axis, int age)
{
    return axis->cols - 1 - age * axis->width;
}

static int64_t end_of(const struct cluster *cluster, int age)
{
    return cluster->interval_ends[(cluster->intervals - 1 - (uint64_t)age) % HISTORY_LENGTH];
}

struct label time_axis_label(const struct cluster *cluster, int age)
{
    const double seconds = (double)(end_of(cluster, 0) - end_of(cluster, age)) / 1000;
    return age ? text_label("-%s", text_duration(seconds).text) : text_label("now");
}

int time_axis_age_at(const struct time_axis *axis, const struct cluster *cluster, int64_t time)
{
    int age = 0;
    while (age < axis->ages && end_of(cluster, age) > time)
        age++;
    return age;
}

void time_axis_paint(const struct time_axis *axis, const struct cluster *cluster,
                     struct region line, int cursor, wchar_t mark)
{
    const int step = axis->width > 1 ? 10 : 20;
    for (int age = 0; age < axis->ages; age += step)
        if (time_axis_col(axis, age) >= LABEL_COLS - 1)
            region_right(line, 0, time_axis_col(axis, age) + 1, ROLE_MUTED,
                         time_axis_label(cluster, age).text);
    if (cursor)
        region_put(line, 0, time_axis_col(axis, cursor), ROLE_TAB, mark);
}
