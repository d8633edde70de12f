/* What all views share, and what a view is. Each view keeps the rest of its state to itself.
 * "The owner" is the caller of ui_create(), which has the terminal and the source of the data. */
#ifndef RANKTOP_UI_STATE_H
#define RANKTOP_UI_STATE_H

#include "draw/colouring.h"
#include "draw/region.h"
#include "figures/history.h"
#include "findings/analysis.h"
#include "ui/keys.h"
#include "ui/list.h"

enum { ZOOM_AUTO = -1, MAX_TYPED = 64 };

/* Set by the owner, for the title row. */
struct playback {
    bool replaying, paused, recording;
    int64_t length; /* of the recording */
    double speed;
};

struct ui {
    const struct analysis *analysis;
    const struct cluster *cluster;
    struct playback playback;
    bool has_colour; /* set by the owner too */
    struct colouring colouring;
    enum view_id view;
    enum view_id back; /* the view that Esc leads to from the node view */
    void *view_states[VIEW_COUNT];
    int job_rows;         /* at the top of the terminal, which name the batch job */
    struct size size;     /* of the rest */
    struct rect body;     /* where the view's rows are, as of its last layout */
    bool is_view_new;     /* the view has yet to put its cursor on what is selected */
    bool outdated;        /* the view's rows must be made again */
    bool needs_gathering; /* and that is left to the owner: see ui_begin_gathering() */
    bool owner_gathers;   /* set by the owner */
    bool had_ranks;
    size_t most_ranks;                 /* on one node */
    size_t node_counts[NODE_DOWN + 1]; /* by state */

    bool has_chosen; /* the user, a node. Until then the cursor follows the worst */
    size_t node;     /* under the cursor */
    int core;
    int pid;                /* of the rank under the cursor, or 0 */
    struct rank_ref marked; /* pid 0 if none */
    bool logical_numbers;   /* PUs are numbered as hwloc does, not as the kernel does */
    char *finding_key;      /* of the finding that was visited last, or NULL */
    int finding;            /* the position that it has or had; -1 before the first visit */
    bool finding_open;      /* the finding is shown in full */

    enum action prompt; /* ACT_FIND, ACT_FILTER or ACT_NONE */
    char search[MAX_TYPED], filter[MAX_TYPED];
    char notice[512]; /* until the next key */
    bool help;
    int help_top;
};

/* A frame takes refresh() if the rows are outdated, layout() and draw(), with no change to the
 * model in between. A key or click is likewise preceded by the first two. */
struct view {
    const char *name;
    bool points_at_rank; /* ui->pid is a rank that the user has chosen */
    size_t state_size;
    const void *first_state;    /* or NULL for zeros */
    void (*clear)(void *state); /* frees what the state owns; may be NULL */
    /* For a view that goes through all ranks, these come before refresh(). The first gives a fresh
     * state what the user has chosen, if there is any such, the second fills it and may run in
     * another thread, and the third swaps the rows of the two states. Otherwise they are NULL. */
    void (*begin_gathering)(void *fresh, const void *state);
    void (*gather)(void *fresh, const struct ui *ui);
    void (*swap_rows)(void *state, void *fresh);
    /* Make the rows again, and put the cursor on ui->node and ui->pid. May be NULL. */
    void (*refresh)(void *state, struct ui *ui);
    /* Fit the view to ui->size: set ui->body, choose a zoom, and scroll the cursor into sight. */
    void (*layout)(void *state, struct ui *ui);
    /* Paint what is visible. The region is all of the terminal but its last row. */
    void (*draw)(const void *state, const struct ui *ui, struct region region);
    void (*act)(void *state, struct ui *ui, enum action action);
    void (*click)(void *state, struct ui *ui, int row, int col); /* from the corner of ui->body */
};

extern const struct view overview_view, node_view, ranks_view, hardware_view, history_view,
    code_view;
extern const struct view *const views[VIEW_COUNT];

/* How a view's rows are sorted. */
struct sort_order {
    int column;
    bool inverted;
};

/* NULL if it has ended since the reference was made. */
const struct rank *state_find_rank(const struct ui *ui, struct rank_ref ref);
void state_show(struct ui *ui, enum view_id view);
/* Put the cursor on a node, and on a rank of it unless that is NULL. */
void state_go_to(struct ui *ui, size_t node, const struct rank *rank);
/* Put it on the first node, core and rank that a finding names. */
void state_go_to_finding(struct ui *ui, const struct finding *finding);
/* Put it on the core of a node that a finding marks, or else on its first with a rank. */
void state_go_to_trouble(struct ui *ui, size_t node);
/* `[` and `]`. */
void state_step_node(struct ui *ui, int step);
/* Whether the filter, if any, occurs in the node's name or in the rank's job or command. */
bool state_matches_filter(const struct ui *ui, const struct node *node, const struct rank *rank);
bool state_finding_matches(const struct ui *ui, const struct finding *finding); /* the filter */
bool state_job_matches(const struct ui *ui, const struct placement *placement);
/* `s` and `I`, for a view with so many orders. */
void state_reorder(struct ui *ui, struct sort_order *order, enum action action, int columns);

#endif
