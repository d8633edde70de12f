/* The help screen: the placements, every glyph, and the table of keys. */
#include "ui/help.h"

#include "config.h"
#include "draw/widgets.h"
#include "ui/chrome.h"
#include "util/alloc.h"

enum { TEXT_COL = 17, COLUMN_COLS = 90, MAX_ROWS = 400 };

static const struct {
    const wchar_t *sample;
    int style;
    const char *meaning;
} glyphs[] = {
    { L"░", ROLE_ACCENT, "busy, but waiting in MPI or the OpenMP runtime" },
    { L" 12 ", ROLE_BADGE + 4,
      "rank 12. With more than 8 on a node, the colour follows their order; c makes it show "
      "something else" },
    { L" 12 ", ROLE_MUTED, "a rank of another batch job" },
    { L"──┤", ROLE_BAR + 4, "further cores of the rank to the left" },
    { L"~", ROLE_TEXT, "the rank may move: this is where it was last seen" },
    { L"12+3", ROLE_TEXT, "rank 12 and three more on one core; a blank core is not the job's" },
    { L"-", ROLE_MUTED, "no rank" },
    { L"*", ROLE_WARNING, "other work: a busy process that is no rank" },
    { L"!", ROLE_ALERT, "a warning points here; !2 after a node means that it has two" },
    { L"i", STYLE_REVERSE | STYLE_BOLD, "a note points here, as at the rank that others wait for" },
    { L"·", ROLE_MUTED, "idle: under 3%" },
    { L"?", ROLE_MUTED, "not known, which is not the same as idle" },
    { L"x", ROLE_TEXT, "offline CPUs, listed below the tree" },
    { L">", ROLE_TEXT, "the cursor; in boxes, a double frame" },
    { L"arch", ROLE_WARNING, "the node's instruction set differs from that of most; see view 6" },
    { L"P# L#", ROLE_TEXT,
      "a CPU (one hardware thread of a core), as the kernel and as hwloc number it" },
    { L"WORK", ROLE_TEXT, "the mean load of the cores, without waiting; BUSY if that is unknown" },
    { L"SPIN", ROLE_TEXT, "their load from waiting in MPI or the OpenMP runtime" },
    { L"x4", ROLE_MUTED, "each bar stands for 4 cores, and shows the most unusual of them" },
    { L"QUEUED", ROLE_TEXT, "time spent ready to run, while something else had the CPU" },
    { L"12?", ROLE_MUTED, "beside a GPU: rank 12 can see that GPU, but was not seen to use it" },
    { L"is far", ROLE_MUTED, "the rank runs on cores that are not near the device" },
    { L"MPI OMP", ROLE_TEXT, "the share of a rank's CPU time in MPI and in the OpenMP runtime" },
};

static int entry(struct region page, int row, const char *text)
{
    const struct region room =
        region_part(page, (struct rect){ row, TEXT_COL, MAX_ROWS, page.cols - TEXT_COL - 1 });
    return row + region_wrap(room, ROLE_TEXT, text);
}

static int paint_glyphs(struct region page, int row)
{
    region_print(page, row++, 1, ROLE_TEXT | STYLE_BOLD, "What you see");
    for (int i = 0; i < 7; i++)
        draw_load(region_line(page, row, 3 + i, 1), ROLE_ACCENT, (float)(10 + 14 * i));
    row = entry(page, row, page.ascii ? "load: low, half, full" : "load: user plus system time");
    for (size_t g = 0; g < COUNT_OF(glyphs); g++) {
        for (int i = 0; glyphs[g].sample[i]; i++)
            region_put(page, row, 3 + i, glyphs[g].style, glyphs[g].sample[i]);
        row = entry(page, row, glyphs[g].meaning);
    }
    return entry(
        page, row + 1,
        "Where ranks are not sampled, their waiting is drawn as work. View 3 then says why.");
}

/* Four ranks on two sockets of four cores. */
static int paint_policies(struct region page, int row)
{
    static const struct {
        const char *name, *cores, *meaning;
    } policies[] = {
        { "bunch", "0123----", "fills one socket, then the next" },
        { "scatter", "02--13--", "deals ranks to the sockets in turn" },
        { "spread", "01--23--", "gives each socket an equal run of ranks" },
    };
    enum { PICTURE_COL = 11, MEANING_COL = 32 };
    region_print(page, row++, 1, ROLE_TEXT | STYLE_BOLD, "Placement, of 4 ranks on 2 sockets");
    for (size_t p = 0; p < COUNT_OF(policies); p++) {
        region_print(page, row, 3, ROLE_TEXT, "%s", policies[p].name);
        region_print(page, row, PICTURE_COL, ROLE_FRAME, "[       ] [       ]");
        for (int core = 0; core < 8; core++) {
            const char rank = policies[p].cores[core];
            region_put(page, row, PICTURE_COL + 1 + 2 * core + core / 4 * 2,
                       rank == '-' ? ROLE_MUTED
                                   : ROLE_BADGE + palette_distinct_step((size_t)(rank - '0')),
                       rank);
        }
        row += int_max(region_wrap(region_part(page, (struct rect){ row, MEANING_COL, MAX_ROWS,
                                                                    page.cols - MEANING_COL - 1 }),
                                   ROLE_TEXT, policies[p].meaning),
                       1);
    }
    return row + 1;
}

static int paint_keys(struct region page, int row, const struct ui *ui)
{
    region_print(page, row++, 1, ROLE_TEXT | STYLE_BOLD, "Keys in the %s view",
                 views[ui->view]->name);
    for (const struct key_binding *binding = key_bindings; binding->action; binding++) {
        if (!keys_apply(binding, ui->view, ui->playback.replaying))
            continue;
        region_print(page, row, 3, ROLE_ACCENT | STYLE_BOLD, "%s", binding->names);
        row = entry(page, row, binding->help);
    }
    return row;
}

/* On a wide terminal the keys stand beside the glyphs. Returns how many rows it takes. */
static int paint_page(struct region page, const struct ui *ui)
{
    if (page.cols < 2 * TEXT_COL + COLUMN_COLS)
        return paint_keys(page, paint_glyphs(page, paint_policies(page, 0)) + 1, ui);
    const int half = page.cols / 2;
    const struct region left = region_part(page, (struct rect){ 0, 0, page.rows, half });
    return int_max(paint_glyphs(left, paint_policies(left, 0)),
                   paint_keys(region_part(page, (struct rect){ 0, half, page.rows, half }), 0, ui));
}

static int window_rows(const struct ui *ui)
{
    return ui->size.rows - 3;
}

void help_layout(struct ui *ui)
{
    /* The help is never shorter in ASCII. */
    const int rows = paint_page(region_to_measure(ui->size.cols, true), ui);
    ui->help_top = int_clamp(ui->help_top, 0, rows - window_rows(ui));
}

void help_draw(const struct ui *ui, struct region region)
{
    const struct region window = region_rows(region, 1, window_rows(ui));
    const int rows = paint_page(
        region_part(window, (struct rect){ -ui->help_top, 0, MAX_ROWS, window.cols }), ui);
    const struct list list = { (size_t)rows, 0, (size_t)ui->help_top };
    region_print(region, 0, 1, ROLE_TAB | STYLE_BOLD, " ranktop %s help ", PACKAGE_VERSION);
    chrome_rule(region_below(region, 1 + window.rows), " 'man ranktop' tells more ",
                list_position(&list, (size_t)int_min(rows, ui->help_top + window.rows)).text);
}

void help_scroll(struct ui *ui, enum action action)
{
    struct list list = { MAX_ROWS, (size_t)ui->help_top, 0 };
    list_move(&list, action, window_rows(ui));
    ui->help_top = (int)list.cursor;
}
