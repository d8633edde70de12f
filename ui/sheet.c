/* The picture that `report` prints. */
#include "ui/sheet.h"

#include <stdlib.h>

#include "ui/chrome.h"
#include "ui/print.h"
#include "ui/tree/tree.h"
#include "ui/words.h"
#include "util/alloc.h"

enum { MOST_BOX_ROWS = 36 };

static struct layout layout_of(const struct sheet *sheet, const struct seats *seats)
{
    const struct topo *topo = seats->node->topo;
    struct layout layout =
        layout_create(topo, ZOOM_BOXES, (struct size){ 0, sheet->cols }, tree_digits(seats));
    if (layout.size.rows <= MOST_BOX_ROWS && layout.size.cols <= sheet->cols)
        return layout;
    layout_clear(&layout);
    return layout_create(topo, ZOOM_GRID, (struct size){ 0, sheet->cols }, tree_digits(seats));
}

static struct canvas paint_node(const struct sheet *sheet, size_t index)
{
    const struct cluster *cluster = sheet->analysis->cluster;
    const struct node *node = &cluster->nodes[index];
    char *trouble = words_trouble(cluster, node);
    struct canvas picture = { 0 };
    if (node_has_picture(node)) {
        struct seats seats = seats_of(sheet->analysis, index);
        struct layout layout = layout_of(sheet, &seats);
        picture = tree_paint(&(struct tree){ &seats, &layout, -1, false, sheet->unloaded, 0 },
                             sheet->ascii);
        layout_clear(&layout);
        seats_clear(&seats);
    }
    struct buffer about = { 0 };
    if (picture.rows)
        buffer_printf(&about, "%s", topo_shape(node->topo).text);
    if (picture.rows && !hwloc_bitmap_iszero(node->topo->offline))
        buffer_printf(&about, ", P#%s offline", cpus_label(node->topo->offline, 40).text);
    if (node->same_as)
        buffer_printf(&about, ", the same node as %s", node->same_as->name);
    if (trouble) {
        buffer_separate(&about, ", ");
        buffer_printf(&about, "%s", trouble);
    }
    /* The heading stays one line, however long, so that it can be searched for. */
    const int cols =
        int_max(picture.cols, canvas_width(node->name) + 2 + canvas_width(buffer_text(&about)));
    struct canvas canvas = canvas_create((struct size){ picture.rows + 2, cols }, sheet->ascii);
    const int col = canvas_print(&canvas, 0, 0, ROLE_TEXT | STYLE_BOLD, "%s", node->name);
    canvas_fit(&canvas, 0, col + 2, cols, trouble ? ROLE_WARNING : ROLE_TEXT, buffer_text(&about));
    canvas_copy(&canvas, (struct rect){ 1, 0, picture.rows, picture.cols }, &picture, 0, 0);
    canvas_destroy(&picture);
    buffer_clear(&about);
    free(trouble);
    return canvas;
}

void sheet_print_text(FILE *out, const struct sheet *sheet, enum depth depth)
{
    for (size_t i = 0; i < sheet->analysis->cluster->count; i++) {
        struct canvas canvas = paint_node(sheet, i);
        print_text(out, &canvas, depth);
        canvas_destroy(&canvas);
    }
}

static struct canvas paint_note(const struct sheet *sheet, char sign, const char *text)
{
    struct canvas note =
        canvas_create((struct size){ canvas_width(text) / 10 + 1, sheet->cols }, false);
    note.rows = chrome_note(&note, 0, note.rows, sign, text);
    return note;
}

void sheet_print_svg(FILE *out, const struct sheet *sheet)
{
    const struct analysis *analysis = sheet->analysis;
    struct canvas *parts = NULL;
    size_t count = 0;
    for (size_t i = 0; i < analysis->cluster->count; i++)
        *ARRAY_PUSH(parts, count) = paint_node(sheet, i);
    for (size_t j = 0; j < analysis->job_count; j++) {
        char *line = analysis_job_line(analysis, &analysis->placements[j]);
        *ARRAY_PUSH(parts, count) = paint_note(sheet, 'i', line);
        free(line);
    }
    for (size_t f = 0; f < analysis->findings.count; f++) {
        const struct finding *finding = &analysis->findings.items[f];
        *ARRAY_PUSH(parts, count) =
            paint_note(sheet, finding->severity == SEVERITY_WARNING ? '!' : 'i', finding->message);
        *ARRAY_PUSH(parts, count) = paint_note(sheet, '>', finding->fix);
    }
    print_svg(out, parts, count);
    for (size_t i = 0; i < count; i++)
        canvas_destroy(&parts[i]);
    free(parts);
}
