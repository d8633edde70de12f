/* Section: which layout was fastest, and why. */
#include "sections/layouts.h"
#include "util/alloc.h"

static double mean_of(const struct layout_group *group)
{
    return group->racer.sum / (double)group->racer.count;
}

static double seconds_in(const struct layout_group *group, enum account_part part)
{
    return group->time.parts[part] / (double)group->racer.count;
}

/* The part in which the fastest layout saves most against the next. */
static enum account_part deciding_part(const struct layouts *layouts)
{
    const struct layout_group *groups = layouts->groups;
    enum account_part best = ACCOUNT_WORK;
    for (enum account_part part = 0; part < ACCOUNT_PARTS; part++)
        if (seconds_in(&groups[1], part) - seconds_in(groups, part) >
            seconds_in(&groups[1], best) - seconds_in(groups, best))
            best = part;
    return best;
}

static size_t more_runs(const struct layouts *layouts)
{
    if (layouts->timed_count < 2 || !layouts->result.runs_needed)
        return 0;
    const size_t first = layouts->groups[0].racer.count, second = layouts->groups[1].racer.count;
    return layouts->result.runs_needed - (first < second ? first : second);
}

static json_t *group_data(const struct layout_group *group, const struct run *runs)
{
    json_t *files = json_array(), *left_out = json_array();
    for (size_t i = 0; i < group->runs.count; i++) {
        const struct run *run = &runs[group->runs.items[i]];
        json_array_append_new(files, data_text(run->name));
        if (layouts_why_left_out(run))
            json_array_append_new(left_out, json_pack("{so ss}", "file", data_text(run->name),
                                                      "reason", layouts_why_left_out(run)));
    }
    return json_pack("{so so so so so so}", "files", files, "layout", data_text(group->layout),
                     "seconds", data_real(mean_of(group)), "spread",
                     data_real(racer_spread(&group->racer)), "account", data_account(&group->time),
                     "left_out", left_out);
}

static json_t *data(const struct subject *subject)
{
    AUTO_CLEAR(layouts_clear)
    struct layouts layouts = layouts_of(subject->runs, subject->run_count);
    const bool has_winner = layouts.result.has_winner;
    json_t *groups = json_array();
    EACH_ITEM (struct layout_group, group, layouts.groups, layouts.count)
        json_array_append_new(groups, group_data(group, subject->runs));
    return json_pack("{so so ss? so}", "groups", groups, "fastest", data_count(has_winner ? 0 : -1),
                     "because", has_winner ? account_part_ids[deciding_part(&layouts)] : NULL,
                     "more_runs", data_if_above_zero((double)more_runs(&layouts)));
}

static struct label seconds_text(double seconds)
{
    return seconds < 100 ? text_label("%.2fs", seconds) : text_duration(seconds);
}

static char *answer_without_race(const struct layouts *layouts, const struct subject *subject)
{
    double least = INFINITY, most = 0;
    const struct run *left_out = NULL;
    EACH_ITEM (struct run, run, subject->runs, subject->run_count) {
        const double seconds = summary_run_seconds(run->summary, run->cluster);
        if (layouts_why_left_out(run)) {
            left_out = left_out ? left_out : run;
            continue;
        }
        least = fmin(least, seconds);
        most = fmax(most, seconds);
    }
    if (left_out && (layouts->count > 1 || layouts->groups->racer.count < 2))
        return alloc_printf("Which is faster is unknown. %s does not count, since %s.",
                            left_out->name, layouts_why_left_out(left_out));
    return alloc_printf("All runs have one layout, and the slowest took %.0f%% longer than the "
                        "fastest. That is noise, unless their input or build differs.",
                        100 * (most / least - 1));
}

static char *answer_of(const struct layouts *layouts)
{
    const struct layout_group *groups = layouts->groups;
    const struct race_result *result = &layouts->result;
    const double gain = 100 * (1 - mean_of(&groups[0]) / mean_of(&groups[1]));
    const enum account_part part = deciding_part(layouts);
    if (result->has_winner)
        return alloc_printf("Layout 1 is the fastest: it takes %.0f%% less time than layout 2. "
                            "Most of the gain is in \"%s\": %s per core, against %s.",
                            gain, account_part_word(part),
                            seconds_text(seconds_in(&groups[0], part)).text,
                            seconds_text(seconds_in(&groups[1], part)).text);
    const struct label noise =
        result->is_noise_assumed
            ? text_label("there are too few runs to know the noise")
            : text_label("runs of one layout differ by %.1f%%", 100 * result->noise);
    const struct label next =
        more_runs(layouts)
            ? text_label("%s of each would tell%s.",
                         text_count(more_runs(layouts), "more run").text,
                         result->is_noise_assumed ? ", if runs differ by about 3%" : "")
            : text_label("Even %d runs of each would hardly tell them apart.", MOST_RUNS_TO_ADVISE);
    return alloc_printf("No layout is known to be the fastest. Layout 1 took %.1f%% less time than "
                        "layout 2, but %s. %s",
                        gain, noise.text, next.text);
}

static void show_group(struct page *page, const struct layout_group *group, size_t number,
                       const struct run *runs)
{
    AUTO_CLEAR(buffer_clear) struct buffer files = { 0 };
    AUTO_FREE char *parts = account_text(&group->time);
    page_sentence(page, 0, STYLE_BOLD, alloc_printf("%zu. %s", number, group->layout));
    for (size_t i = 0; i < group->runs.count; i++)
        if (!layouts_why_left_out(&runs[group->runs.items[i]]))
            buffer_append(&files, " ", "%s", runs[group->runs.items[i]].name);
    if (group->racer.count)
        page_line(page, 3, "%s%s%s in %s: %s", seconds_text(mean_of(group)).text,
                  group->racer.count > 1 ? " +/- " : "",
                  group->racer.count > 1 ? seconds_text(racer_spread(&group->racer)).text : "",
                  text_count(group->racer.count, "run").text, files.data);
    if (*parts)
        page_line(page, 3, "core time: %s", parts);
    for (size_t i = 0; i < group->runs.count; i++) {
        const struct run *run = &runs[group->runs.items[i]];
        if (layouts_why_left_out(run))
            page_line(page, 3, "%s does not count, since %s", run->name, layouts_why_left_out(run));
    }
}

static void show(struct page *page, const struct subject *subject)
{
    AUTO_CLEAR(layouts_clear)
    struct layouts layouts = layouts_of(subject->runs, subject->run_count);
    page_sentence(page, 0, (layouts.result.has_winner ? ROLE_GOOD : ROLE_TEXT) | STYLE_BOLD,
                  layouts.timed_count < 2 ? answer_without_race(&layouts, subject)
                                          : answer_of(&layouts));
    page_gap(page);
    for (size_t i = 0; i < layouts.count; i++)
        show_group(page, &layouts.groups[i], i + 1, subject->runs);
}

const struct section race_section = { data, show };
