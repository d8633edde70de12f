/* Hands keys to the views, and carries out those that mean the same in all. */
#include "ui/ui.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ui/chrome.h"
#include "ui/help.h"
#include "ui/key_bar.h"
#include "ui/views/answer.h"
#include "util/alloc.h"

enum { MIN_ROWS = 8, MIN_COLS = 30, MANY_RANKS = 30000 };

struct gathering {
    struct ui ui; /* as it was */
    void *fresh;
};

static void *create_state(const struct view *view)
{
    void *state = alloc_zeroed(1, view->state_size);
    return view->first_state ? memcpy(state, view->first_state, view->state_size) : state;
}

struct ui *ui_create(const struct analysis *analysis)
{
    struct ui *ui = alloc_zeroed(1, sizeof *ui);
    ui->analysis = analysis;
    ui->cluster = analysis->cluster;
    ui->finding = -1;
    for (enum view_id view = 0; view < VIEW_COUNT; view++)
        ui->view_states[view] = create_state(views[view]);
    ui->playback.speed = 1;
    ui_refresh(ui);
    return ui;
}

static void destroy_state(const struct view *view, void *state)
{
    if (view->clear)
        view->clear(state);
    free(state);
}

void ui_destroy(struct ui *ui)
{
    for (enum view_id view = 0; view < VIEW_COUNT; view++)
        destroy_state(views[view], ui->view_states[view]);
    free(ui->finding_key);
    free(ui);
}

/* Others may have come or gone before it. One that has gone itself is closed. */
static void follow_finding(struct ui *ui)
{
    const int position = findings_position(&ui->analysis->engine.findings, ui->finding_key);
    if (position >= 0)
        ui->finding = position;
    else
        ui->finding_open = false;
}

void ui_refresh(struct ui *ui)
{
    for (enum node_state state = 0; state <= NODE_DOWN; state++)
        ui->node_counts[state] = cluster_count_state(ui->cluster, state);
    ui->most_ranks = 0;
    EACH_NODE (node, ui->cluster)
        if (node->ranks.count > ui->most_ranks)
            ui->most_ranks = node->ranks.count;
    if (ui->most_ranks)
        ui->had_ranks = true;
    ui->colouring = colouring_of(ui->colouring.by, ui->cluster);
    if (ui->finding_key)
        follow_finding(ui);
    ui->outdated = true;
}

static bool is_too_small(const struct ui *ui)
{
    return ui->size.rows < MIN_ROWS || ui->size.cols < MIN_COLS;
}

struct gathering *ui_begin_gathering(struct ui *ui)
{
    const struct view *view = views[ui->view];
    if (!ui->needs_gathering || !view->gather)
        return NULL;
    ui->needs_gathering = false;
    struct gathering *gathering = alloc_zeroed(1, sizeof *gathering);
    *gathering = (struct gathering){ *ui, create_state(view) };
    if (view->begin_gathering)
        view->begin_gathering(gathering->fresh, ui->view_states[ui->view]);
    return gathering;
}

void ui_gather(void *gathering)
{
    struct gathering *own = gathering;
    views[own->ui.view]->gather(own->fresh, &own->ui);
}

void ui_end_gathering(struct ui *ui, struct gathering *gathering)
{
    const struct view *view = views[gathering->ui.view];
    if (ui->view == gathering->ui.view) {
        view->swap_rows(ui->view_states[ui->view], gathering->fresh);
        if (view->refresh)
            view->refresh(ui->view_states[ui->view], ui);
    }
    destroy_state(view, gathering->fresh);
    free(gathering);
}

static void refresh_view(struct ui *ui)
{
    const struct view *view = views[ui->view];
    ui->needs_gathering = view->gather != NULL;
    if (view->gather && (!ui->owner_gathers || ui->analysis->placements.rank_count < MANY_RANKS)) {
        struct gathering *gathering = ui_begin_gathering(ui);
        ui_gather(gathering);
        ui_end_gathering(ui, gathering);
    } else if (view->refresh) {
        view->refresh(ui->view_states[ui->view], ui);
    }
}

/* False if there is no room for it. */
static bool fit_view(struct ui *ui)
{
    const struct view *view = views[ui->view];
    if (is_too_small(ui))
        return false;
    if (ui->outdated)
        refresh_view(ui);
    ui->outdated = false;
    view->layout(ui->view_states[ui->view], ui);
    return true;
}

/* The batch job has a row above all else, where there is room. */
void ui_layout(struct ui *ui, struct size size)
{
    ui->job_rows = ui->cluster->info->batch_job && size.rows > MIN_ROWS;
    ui->size = (struct size){ size.rows - ui->job_rows, size.cols };
    if (ui->help)
        help_layout(ui);
    else
        fit_view(ui);
}

void ui_draw(const struct ui *ui, struct canvas *canvas)
{
    const struct region screen = region_below(region_of(canvas), ui->job_rows);
    if (ui->job_rows)
        chrome_batch_job(ui, region_rows(region_of(canvas), 0, 1));
    if (is_too_small(ui)) {
        region_wrap(
            screen, ROLE_TEXT,
            text_label("Too small: ranktop needs %dx%d. q quits.", MIN_COLS, MIN_ROWS).text);
        return;
    }
    const struct region above = region_rows(screen, 0, screen.rows - 1);
    if (ui->help)
        help_draw(ui, above);
    else
        views[ui->view]->draw(ui->view_states[ui->view], ui, above);
    if (ui->finding_open)
        chrome_open_finding(ui, region_below(above, 1));
    key_bar_draw(ui, region_below(screen, above.rows));
}

int ui_pointed_pid(const struct ui *ui)
{
    return views[ui->view]->points_at_rank ? ui->pid : 0;
}

static const struct rank *rank_numbered(const struct node *node, long number)
{
    EACH_RANK (rank, node)
        if (rank->number == number)
            return rank;
    return NULL;
}

/* Look through the nodes, from `skip` steps after the cursor's. A number is first tried as
 * a rank. */
static void find(struct ui *ui, int step, size_t skip)
{
    const size_t count = ui->cluster->count;
    long number;
    for (int by_rank = text_to_long(ui->search, 0, INT32_MAX, &number); by_rank >= 0; by_rank--) {
        for (size_t n = skip; n < count + skip; n++) {
            const size_t index = (ui->node + (step > 0 ? n : 2 * count - n)) % count;
            const struct node *node = &ui->cluster->nodes[index];
            const struct rank *rank =
                by_rank && !node->same_as ? rank_numbered(node, number) : NULL;
            if (rank || (!by_rank && strcasestr(node->name, ui->search))) {
                state_go_to(ui, index, rank);
                ui->outdated = true;
                return;
            }
        }
    }
    snprintf(ui->notice, sizeof ui->notice, "No host or rank matches '%s'.", ui->search);
    *ui->search = '\0';
}

/* The overview shows a finding from the start, so that one counts as visited there. */
static void visit_finding(struct ui *ui, int step)
{
    const struct findings *findings = &ui->analysis->engine.findings;
    const int count = (int)findings->count;
    const bool has_gone = ui->finding_key && findings_position(findings, ui->finding_key) < 0;
    int at = ui->view == VIEW_OVERVIEW ? answer_finding(ui)
             : has_gone && step > 0    ? int_min(ui->finding, count) - 1
                                       : ui->finding,
        tried = 0;
    if (at < 0 && step < 0)
        at = 0;
    while (tried < count &&
           !state_finding_matches(ui, findings->items[at = (at + step + count) % count]))
        tried++;
    if (tried == count) {
        snprintf(ui->notice, sizeof ui->notice,
                 count ? "No finding matches the filter." : "There are no findings.");
        return;
    }
    ui->finding = at;
    ui->finding_open = ui->view != VIEW_OVERVIEW;
    const struct finding *finding = findings->items[ui->finding];
    alloc_replace(&ui->finding_key, finding->key);
    state_go_to_finding(ui, finding);
}

static void type_key(struct ui *ui, int key)
{
    const bool finds = ui->prompt == ACT_FIND;
    char *text = finds ? ui->search : ui->filter;
    const size_t length = strlen(text);
    if (key == INPUT_ENTER || key == INPUT_ESCAPE)
        ui->prompt = ACT_NONE;
    if (key == INPUT_ESCAPE)
        *text = '\0';
    else if (key == INPUT_ENTER && finds && length)
        find(ui, 1, 0);
    else if (key == INPUT_BACKSPACE && length)
        text[length - 1] = '\0';
    else if (key >= ' ' && key <= '~' && length + 1 < MAX_TYPED)
        memcpy(text + length, (const char[]){ (char)key, '\0' }, 2);
    if (!finds)
        ui->outdated = true;
}

static void go_back(struct ui *ui)
{
    if (*ui->search)
        *ui->search = '\0';
    else if (*ui->filter && ui->view != VIEW_NODE)
        *ui->filter = '\0';
    else
        state_show(ui, ui->view == VIEW_NODE ? ui->back : VIEW_OVERVIEW);
    ui->outdated = true;
}

static void next_colouring(struct ui *ui)
{
    ui->colouring = colouring_of((ui->colouring.by + 1) % COLOUR_BY_COUNT, ui->cluster);
    snprintf(ui->notice, sizeof ui->notice, "Colour shows %s.%s", colour_by_names[ui->colouring.by],
             ui->has_colour ? "" : " But colour is turned off, or this terminal has none.");
}

static enum action act(struct ui *ui, enum action action)
{
    const bool was_open = ui->finding_open;
    ui->finding_open = false;
    *ui->notice = '\0';

    if (action_is_owners(action)) {
        ui->finding_open = was_open;
        return action;
    }
    if (action == ACT_HELP || (action == ACT_BACK && ui->help))
        ui->help = !ui->help;
    else if (ui->help)
        help_scroll(ui, action);
    else if (action == ACT_BACK && !was_open)
        go_back(ui);
    else if (action == ACT_NEXT_VIEW || action == ACT_PREVIOUS_VIEW)
        state_show(ui, (ui->view + (action == ACT_NEXT_VIEW ? 1 : VIEW_COUNT - 1)) % VIEW_COUNT);
    else if (action == ACT_NEXT_NODE || action == ACT_PREVIOUS_NODE)
        state_step_node(ui, action == ACT_NEXT_NODE ? 1 : -1);
    else if (action == ACT_FIND || action == ACT_FILTER) {
        ui->prompt = action;
        *ui->search = '\0';
    } else if ((action == ACT_NEXT || action == ACT_PREVIOUS) && *ui->search)
        find(ui, action == ACT_NEXT ? 1 : -1, 1);
    else if (action == ACT_NEXT || action == ACT_PREVIOUS)
        visit_finding(ui, action == ACT_NEXT ? 1 : -1);
    else if (action == ACT_COLOUR)
        next_colouring(ui);
    else if (action == ACT_MARK) {
        const bool again = ui->marked.node == ui->node && ui->marked.pid == ui->pid;
        ui->marked = (struct rank_ref){ (uint32_t)ui->node, again ? 0 : ui->pid, 0 };
    } else if (fit_view(ui)) {
        views[ui->view]->act(ui->view_states[ui->view], ui, action);
    }
    return ACT_NONE;
}

enum action ui_key(struct ui *ui, int key)
{
    const enum action action = keys_action(key, ui->view, ui->playback.replaying);
    if (ui->prompt) {
        type_key(ui, key);
    } else if (action == ACT_VIEW) {
        state_show(ui, (enum view_id)(key - '1'));
        ui->help = ui->finding_open = false;
        *ui->notice = '\0';
    } else {
        return act(ui, action);
    }
    return ACT_NONE;
}

enum action ui_click(struct ui *ui, int row, int col)
{
    row -= ui->job_rows;
    if (row == ui->size.rows - 1 && !ui->prompt && !*ui->notice)
        return act(ui, key_bar_action_at(ui, col));
    act(ui, ACT_NONE);
    if (ui->help)
        return ACT_NONE;
    if (row == 0 && chrome_tab_at(ui, col) < VIEW_COUNT)
        state_show(ui, chrome_tab_at(ui, col));
    else if (fit_view(ui) && rect_has(ui->body, row, col))
        views[ui->view]->click(ui->view_states[ui->view], ui, row - ui->body.row,
                               col - ui->body.col);
    return ACT_NONE;
}
