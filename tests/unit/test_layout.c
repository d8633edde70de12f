/* At every size and zoom, each core has a place of its own within its frames. */
#include "unit.h"

#include <stdlib.h>

#include "draw/tree/layout.h"
#include "util/alloc.h"

static const char *const machines[] = {
    "pack:1 core:1 pu:1",
    "pack:2 l2:2 core:2 pu:1",
    "pack:2 group:4 [numa] l3:2 core:8 pu:2",
    "pack:2 l3:1 group:2 [numa] core:10 pu:2",
    "pack:8 [numa] core:7 pu:4",
    "pack:4 group:2 [numa] l3:1 l2:4 core:2 pu:1",
};

static bool encloses(struct rect outer, struct rect inner)
{
    return rect_has(outer, inner.row, inner.col) &&
           rect_has(outer, inner.row + inner.rows - 1, inner.col + inner.cols - 1);
}

static void check_layout(const struct topo *topo, const struct layout *layout)
{
    const struct rect whole = { 0, 0, layout->size.rows, layout->size.cols };
    bool *taken = alloc_zeroed((size_t)whole.rows * (size_t)whole.cols, sizeof *taken);
    for (int core = 0; core < topo->core_count; core++) {
        const struct rect rect = layout->cores[core];
        assert_true(rect.rows > 0 && rect.cols > 0 && encloses(whole, rect));
        bool overlaps = false;
        for (int i = 0; i < rect.rows * rect.cols; i++) {
            bool *cell = &taken[(rect.row + i / rect.cols) * whole.cols + rect.col + i % rect.cols];
            overlaps |= *cell;
            *cell = true;
        }
        assert_false(overlaps);
    }
    for (const struct frame *frame = layout->frames; frame < layout->frames + layout->frame_count;
         frame++) {
        const struct rect inside = { frame->rect.row + 1, frame->rect.col + 1, frame->rect.rows - 2,
                                     frame->rect.cols - 2 };
        assert_true(encloses(whole, frame->rect));
        for (int core = frame->first; core < frame->first + frame->count; core++)
            assert_true(encloses(inside, layout->cores[core]));
    }
    free(taken);
}

static void cores_keep_apart_and_within_their_frames(void **state)
{
    (void)state;
    struct error err;
    for (size_t m = 0; m < COUNT_OF(machines); m++) {
        struct topo *topo = topo_from_description(machines[m], &err);
        assert_non_null(topo);
        for (int size = 0; size < 24; size++) {
            const struct size room = { size * 7 % 64, 1 + size * 11 };
            for (enum zoom zoom = 0; zoom < ZOOM_COUNT; zoom++) {
                struct layout layout = layout_create(
                    topo, zoom, room, (struct digits){ 1 + size % 6, 1 + size % 3, 0 });
                check_layout(topo, &layout);
                assert_true(room.cols < 40 || layout.size.cols <= room.cols);
                layout_clear(&layout);
            }
        }
        topo_destroy(topo);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(
        cores_keep_apart_and_within_their_frames) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
