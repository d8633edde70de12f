/* The small things that all views draw alike. */
#include "ui/widgets.h"

#include "model/history.h"

void draw_load(struct canvas *canvas, int row, int col, int style, float percent, bool beside_digit)
{
    if (isnan(percent)) {
        canvas_put(canvas, row, col, ROLE_MUTED, '?');
    } else if (percent < IDLE_BELOW) {
        canvas_put(canvas, row, col, ROLE_MUTED, L'·');
    } else if (!canvas->ascii) {
        /* Full blocks on neighbouring rows would merge into one slab. */
        canvas_put(canvas, row, col, style, L'▁' + int_min((int)(percent * 7 / 100), 6));
    } else {
        canvas_put(canvas, row, col, style,
                   beside_digit ? "_=#"[int_min((int)(percent * 3 / 100), 2)]
                                : '0' + int_clamp((int)(percent / 10), 1, 9));
    }
}

void draw_bar(struct canvas *canvas, int row, int col, int width, int style, float percent)
{
    const int full =
        percent >= IDLE_BELOW ? int_clamp((int)lroundf(percent * (float)width / 100), 1, width) : 0;
    canvas_fill(canvas, (struct rect){ row, col, 1, isnan(percent) ? 1 : width }, ROLE_MUTED,
                isnan(percent) ? '?' : L'·');
    canvas_fill(canvas, (struct rect){ row, col, 1, full }, style, L'▇');
}

void draw_graph(struct canvas *canvas, struct rect rect, int style, const uint8_t *ring,
                size_t stride, uint64_t intervals)
{
    for (int age = 0; ring && age < rect.cols && age < HISTORY_LENGTH && (uint64_t)age < intervals;
         age++) {
        const float percent =
            history_unpack(ring[(intervals - 1 - (uint64_t)age) % HISTORY_LENGTH * stride]);
        for (int up = 0; up < rect.rows; up++) {
            const float part = (percent * (float)rect.rows) - (float)up * 100;
            const int row = rect.row + rect.rows - 1 - up, col = rect.col + rect.cols - 1 - age;
            if (part >= 100 + IDLE_BELOW)
                canvas_put(canvas, row, col, style, L'█');
            else if (up == 0 ? !isnan(part) : part >= IDLE_BELOW)
                draw_load(canvas, row, col, style, fminf(part, 100), true);
        }
    }
}

int rank_hue(long rank)
{
    return (int)(rank % HUES);
}

int heat_style(float percent)
{
    return ROLE_HEAT + (isnan(percent) ? 0 : int_clamp((int)(percent * HEATS / 100), 0, HEATS - 1));
}

struct label percent_text(float value)
{
    return isnan(value) ? text_label("?") : text_label("%.0f%%", value);
}

struct label rate_text(float bytes_per_second)
{
    return isnan(bytes_per_second)
               ? text_label("-")
               : text_label("%s/s", text_bytes((uint64_t)fminf(bytes_per_second, 1e18F)).text);
}

struct label cache_size_text(uint64_t bytes)
{
    return bytes >= 1 << 20 ? text_label("%.3gM", (double)bytes / (1 << 20))
                            : text_label("%.0fK", (double)bytes / (1 << 10));
}
