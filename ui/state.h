/* What the user has chosen, which all views share, and what a view is. */
#ifndef RANKTOP_UI_STATE_H
#define RANKTOP_UI_STATE_H

#include "findings/analysis.h"
#include "ui/canvas.h"
#include "ui/keys.h"
#include "ui/list.h"

enum { ZOOM_AUTO = -1, MAX_TYPED = 64 };

struct order {
    int column;
    bool inverted;
};

/* One node, or a run of idle ones. */
struct cluster_row {
    size_t first, count; /* in cluster_view.nodes */
    char *names;         /* of a run, once it has been drawn */
};

struct cluster_view {
    size_t *nodes; /* filtered and sorted */
    struct cluster_row *rows;
    struct list list;
    struct order order;
    int zoom, shown_zoom;
    bool unfolded;
    int name_cols, job_cols, ranks_cols;
    int sockets; /* of every node, or -1 if they differ */
    size_t states[NODE_DOWN + 1];
};

struct node_view {
    int zoom, shown_zoom;
    int top, left; /* scrolled off */
    bool logical;
};

struct rank_row {
    struct rank_ref ref;
    int thread; /* an index, or -1 for the rank itself */
    float key;  /* to sort by */
};

struct ranks_view {
    struct rank_row *rows;
    struct list list;
    struct order order;
    struct rank_ref *unfolded;
    size_t unfolded_count;
};

struct compare_view {
    size_t cursor, baseline, first; /* columns */
    int top;
    bool all_rows, lists_nodes;
};

struct history_view {
    enum { ROWS_NODES, ROWS_CORES, ROWS_RANKS, ROW_KINDS } rows;
    enum { METRIC_BUSY, METRIC_INFINIBAND, METRIC_ETHERNET, METRIC_KINDS } metric;
    struct list list;
    int age; /* of the cursor, in intervals */
};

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
    enum view_id view, back;
    struct size size;
    struct rect body; /* where the view's rows were last drawn */
    bool outdated;    /* the view's rows must be made again */
    bool had_ranks;

    size_t node; /* under the cursor */
    int core;
    int pid;                /* of the rank under the cursor, or 0 */
    struct rank_ref marked; /* pid 0 if none */
    int finding;            /* being visited, or -1 */
    bool finding_open;      /* it is shown in full */

    enum action prompt; /* ACT_FIND, ACT_FILTER or ACT_NONE */
    char search[MAX_TYPED], filter[MAX_TYPED];
    char notice[512]; /* until the next key */
    bool help;
    int help_top;

    struct cluster_view cluster_view;
    struct node_view node_view;
    struct ranks_view ranks_view;
    struct compare_view compare_view;
    struct history_view history_view;
};

struct view {
    const char *name;
    /* Make the rows again, and put the cursor on ui->node and ui->pid. May be NULL. */
    void (*refresh)(struct ui *ui);
    /* Paint all but the last row, and only what is visible. */
    void (*draw)(struct ui *ui, struct canvas *canvas);
    void (*act)(struct ui *ui, enum action action);
    void (*click)(struct ui *ui, int row, int col); /* within ui->body, from its corner */
};

extern const struct view cluster_view, node_view, ranks_view, compare_view, history_view;
extern const struct view *const views[VIEW_COUNT];

void state_show(struct ui *ui, enum view_id view);
/* Put the cursor on a node, and on a rank of it unless that is NULL. */
void state_go_to(struct ui *ui, size_t node, const struct rank *rank);
/* `[` and `]`. */
void state_step_node(struct ui *ui, int step);
/* Whether the filter, if any, occurs in the node's name or in the rank's job or command. */
bool state_passes(const struct ui *ui, const struct node *node, const struct rank *rank);
/* `s` and `I`, for a view with so many orders. */
void state_reorder(struct ui *ui, struct order *order, enum action action, int columns);

#endif
