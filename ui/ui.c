/* Hands keys to the views, and carries out those that mean the same in all. */
#include "ui/ui.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ui/chrome.h"
#include "ui/help.h"
#include "util/alloc.h"

enum { MIN_ROWS = 8, MIN_COLS = 30 };

struct ui *ui_create(const struct analysis *analysis)
{
    struct ui *ui = alloc_zeroed(1, sizeof *ui);
    ui->analysis = analysis;
    ui->cluster = analysis->cluster;
    ui->view = ui->cluster->count == 1 ? VIEW_NODE : VIEW_CLUSTER;
    ui->finding = -1;
    ui->cluster_view.zoom = ui->node_view.zoom = ZOOM_AUTO;
    ui->playback.speed = 1;
    ui_refresh(ui);
    return ui;
}

void ui_destroy(struct ui *ui)
{
    for (size_t i = 0; i < ui->cluster_view.list.count; i++)
        free(ui->cluster_view.rows[i].names);
    free(ui->cluster_view.rows);
    free(ui->cluster_view.nodes);
    free(ui->ranks_view.rows);
    free(ui->ranks_view.unfolded);
    free(ui);
}

void ui_refresh(struct ui *ui)
{
    for (enum node_state state = 0; state <= NODE_DOWN; state++)
        ui->cluster_view.states[state] = cluster_count_state(ui->cluster, state);
    ui->had_ranks |= ui->analysis->rank_count > 0;
    ui->outdated = true;
}

static const struct view *current_view(struct ui *ui)
{
    if (ui->outdated && views[ui->view]->refresh)
        views[ui->view]->refresh(ui);
    ui->outdated = false;
    return views[ui->view];
}

void ui_draw(struct ui *ui, struct canvas *canvas)
{
    ui->size = (struct size){ canvas->rows, canvas->cols };
    if (canvas->rows < MIN_ROWS || canvas->cols < MIN_COLS) {
        canvas_wrap(
            canvas, (struct rect){ 0, 0, canvas->rows, canvas->cols }, ROLE_TEXT,
            text_label("Too small: ranktop needs %dx%d. q quits.", MIN_COLS, MIN_ROWS).text);
        return;
    }
    if (ui->help)
        help_draw(ui, canvas);
    else
        current_view(ui)->draw(ui, canvas);
    chrome_bottom(ui, canvas);
}

static const struct rank *rank_numbered(const struct node *node, long number)
{
    for (size_t i = 0; i < node->rank_count; i++)
        if (node->ranks[i].number == number)
            return &node->ranks[i];
    return NULL;
}

/* Look through the nodes, from `skip` steps after the cursor's. A number is first tried as a rank.
 */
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

static void visit_finding(struct ui *ui, int step)
{
    const int count = (int)ui->analysis->findings.count;
    if (!count) {
        snprintf(ui->notice, sizeof ui->notice, "There are no findings.");
        return;
    }
    ui->finding = (int_max(ui->finding, -(step > 0)) + step + count) % count;
    ui->finding_open = true;
    const struct finding *finding = &ui->analysis->findings.items[ui->finding];
    if (!finding->node_count || finding->nodes[0] >= ui->cluster->count)
        return;
    const struct node *node = &ui->cluster->nodes[finding->nodes[0]];
    const struct rank *rank = NULL;
    for (size_t i = node->rank_count; finding->pu >= 0 && i-- > 0;)
        rank =
            hwloc_bitmap_isset(node->ranks[i].cpus, (unsigned)finding->pu) ? &node->ranks[i] : rank;
    state_go_to(ui, finding->nodes[0], rank);
    if (node->topo && topo_core_of(node->topo, finding->pu) >= 0)
        ui->core = topo_core_of(node->topo, finding->pu);
    ui->outdated = true;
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
    ui->outdated |= !finds;
}

static void go_back(struct ui *ui)
{
    if (*ui->search)
        *ui->search = '\0';
    else if (*ui->filter && ui->view != VIEW_NODE)
        *ui->filter = '\0';
    else
        state_show(ui, ui->view == VIEW_NODE ? ui->back : VIEW_CLUSTER);
    ui->outdated = true;
}

static enum action act(struct ui *ui, enum action action)
{
    const bool was_open = ui->finding_open;
    ui->finding_open = false;
    *ui->notice = '\0';

    if (action == ACT_QUIT || action >= ACT_PAUSE) {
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
    else if (action == ACT_MARK) {
        const bool again = ui->marked.node == ui->node && ui->marked.pid == ui->pid;
        ui->marked = (struct rank_ref){ (uint32_t)ui->node, again ? 0 : ui->pid, 0 };
    } else
        current_view(ui)->act(ui, action);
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
    if (row == ui->size.rows - 1 && !ui->prompt && !*ui->notice)
        return act(ui, chrome_action_at(ui, col));
    act(ui, ACT_NONE);
    if (ui->help)
        return ACT_NONE;
    if (row == 0 && ui->view == VIEW_NODE)
        state_show(ui, VIEW_CLUSTER);
    else if (row == 0 && chrome_tab_at(ui, col) < VIEW_COUNT)
        state_show(ui, chrome_tab_at(ui, col));
    else if (rect_has(ui->body, row, col))
        current_view(ui)->click(ui, row - ui->body.row, col - ui->body.col);
    return ACT_NONE;
}
