/* Lays a machine out as rows of cells, which break at cache and NUMA borders. */
#include "draw/tree/layout.h"

#include "util/alloc.h"

enum { BUSY_COLS = 6, MAX_CELL_COLS = 44, HIGHEST_CELL = 6 };

struct grid {
    const struct topo *topo;
    struct layout *layout;
    struct size cell;
    int left, right; /* columns before and after the cells */
    int room;        /* for the cells */
    int rank_cores;
};

/* Place one section's cores from `row` on, and return the row after them. */
static int flow(const struct grid *grid, int first, int end, int row, int *widest)
{
    struct layout *layout = grid->layout;
    const int most = int_max(grid->room / grid->cell.cols, 1);
    int used = 0;
    for (int core = first, count; core < end; core += count) {
        count = layout_run(grid->topo, layout->group, core, end);
        const int lines = (count + most - 1) / most, each = (count + lines - 1) / lines;
        /* Rows of whole ranks, or else of eights, are easier to count along. */
        const int unit = grid->rank_cores > 1 && grid->rank_cores <= most ? grid->rank_cores : 8;
        const int per_row =
            count % unit == 0 && most >= unit && count > most ? most / unit * unit : each;
        const int gap = used ? int_min(grid->cell.cols, 2) : 0;
        const bool follows = layout->packed && used + gap + count * grid->cell.cols <= grid->room;
        for (int i = 0; i < count; i++) {
            if (used && (i ? i % per_row == 0 : !follows)) {
                row += grid->cell.rows;
                used = 0;
            }
            used += used && !i ? gap : 0;
            layout->cores[core + i] =
                (struct rect){ row, grid->left + used, grid->cell.rows, grid->cell.cols };
            used += grid->cell.cols;
            *widest = int_max(*widest, used);
        }
    }
    return row + grid->cell.rows;
}

/* Row 0 is the heading. Neighbouring sections share a border. */
static void arrange(const struct grid *grid, int cols)
{
    struct layout *layout = grid->layout;
    const enum level section = layout->section;
    const int cores = grid->topo->core_count;
    int row = 1, widest = 0;
    layout->frame_count = 0;
    for (int first = 0, count; first < cores; first += count) {
        count = layout_run(grid->topo, section, first, cores);
        const int end = flow(grid, first, first + count, row + 1, &widest);
        *ARRAY_PUSH(layout->frames, layout->frame_count) =
            (struct frame){ { row, 0, end + 1 - row, 0 }, section, first, count };
        row = end;
    }
    layout->size = (struct size){ row + 1, int_max(cols, grid->left + widest + grid->right) };
    for (size_t i = 0; i < layout->frame_count; i++)
        layout->frames[i].rect.cols = layout->size.cols;
}

/* Sockets get frames, and the levels within get numbered columns. L2 is too fine for that unless
 * there is nothing else. */
static void choose_levels(struct layout *layout)
{
    struct nesting *nesting = &layout->nesting;
    const int framed = nesting->count && nesting->levels[0] == LEVEL_SOCKET;
    if (nesting->count > framed + 1 && nesting->levels[nesting->count - 1] == LEVEL_L2)
        nesting->count--;
    for (int i = framed; i < nesting->count; i++)
        layout->columns.levels[layout->columns.count++] = nesting->levels[i];
    layout->group = layout->columns.count ? nesting->levels[nesting->count - 1] : LEVEL_NONE;
    if (layout->zoom != ZOOM_GRID && layout->columns.count > 1)
        layout->columns.count = 1;
    layout->section = framed ? LEVEL_SOCKET : LEVEL_NONE;
}

static bool fits(const struct grid *grid, struct size room)
{
    arrange(grid, room.cols);
    return grid->layout->size.rows <= room.rows && grid->layout->size.cols <= room.cols;
}

/* Take the cells that fill most of the room and leave rows for notes. Of those that are about as
 * large, the widest: their bars say more. Cells of one row do not widen at the price of more rows.
 */
static void spread_out(struct grid *grid, struct size room)
{
    const struct size least = grid->cell;
    const int rows = grid->layout->size.rows;
    struct size best = least;
    int most = 0;
    for (grid->cell.rows = HIGHEST_CELL; grid->cell.rows >= 1; grid->cell.rows--) {
        const struct size limit = { grid->cell.rows > 1 ? room.rows - NOTE_ROWS : rows, room.cols };
        for (grid->cell.cols = least.cols; grid->cell.cols <= MAX_CELL_COLS && fits(grid, limit);
             grid->cell.cols++) {
            const int score = grid->cell.cols * grid->cell.rows * 8 + grid->cell.cols * 3;
            if (score > most) {
                most = score;
                best = grid->cell;
            }
        }
    }
    grid->cell = best;
    arrange(grid, room.cols);
}

void layout_grid(struct layout *layout, const struct topo *topo, struct size room,
                 struct digits digits)
{
    struct grid grid = { topo, layout, { 1, 1 }, 0, 2, 0, digits.rank_cores };
    choose_levels(layout);
    if (layout->zoom == ZOOM_GRID) {
        layout->digits = int_max(digits.whole < 4 ? digits.whole + 1 : digits.whole, 3);
        grid.cell.cols = layout->digits + 1 + topo->smt;
        grid.right += digits.whole < 5 ? BUSY_COLS : 0;
    } else if (layout->zoom == ZOOM_DENSE) {
        layout->digits = int_max(digits.whole > 3 ? digits.offset : digits.whole, 3);
        grid.cell.cols = layout->digits + 1;
    }
    grid.left = 1 + LABEL_COLS * (layout->columns.count + 1);
    grid.room = room.cols - grid.left - grid.right;
    layout->busy_column = grid.right > BUSY_COLS;
    layout->packed = layout->zoom != ZOOM_GRID || layout->group == LEVEL_L2;
    arrange(&grid, room.cols);
    if (layout->size.rows > room.rows && !layout->packed) {
        layout->packed = true;
        arrange(&grid, room.cols);
    }
    if (layout->zoom == ZOOM_GRID && layout->size.cols <= room.cols)
        spread_out(&grid, room);
}
