/* A page as text, which is wrapped between words. */
#include <string.h>

#include "draw/print.h"
#include "findings/fix_pieces.h"
#include "page/page.h"
#include "util/alloc.h"

enum { HANG = 2, FIX_HANG = sizeof "fix: " - 1 };

/* Only the first `styled` bytes have the style. */
struct paragraph {
    int indent, hang; /* of its first line, and what the others have more */
    int style;
    size_t styled;
};

static void put_line(struct page *page, struct paragraph form, const char *text, size_t length)
{
    const size_t styled = form.styled < length ? form.styled : length;
    page->lines++;
    if (!page->out)
        return;
    fprintf(page->out, "%*s", length ? form.indent : 0, "");
    print_styled(page->out, form.style, page->depth, text, styled);
    fprintf(page->out, "%.*s\n", (int)(length - styled), text + styled);
}

/* A word that is longer than a line ends after a comma, or else stays whole. */
static size_t line_length(const char *text, int cols)
{
    size_t length = text_fitting(text, cols);
    if (!text[length])
        return length;
    const char *space = memrchr(text, ' ', length + 1), *comma = memrchr(text, ',', length);
    const bool is_word_too_long = !space || strcspn(space + 1, " ") > (size_t)cols;
    if (comma && is_word_too_long && (!space || comma > space))
        return (size_t)(comma + 1 - text);
    length = space && space > text ? (size_t)(space - text) : strcspn(text, " ");
    while (length > 1 && text[length - 1] == ' ')
        length--;
    return length ? length : strlen(text);
}

static void put_wrapped(struct page *page, struct paragraph form, int cols, const char *text)
{
    do {
        const size_t length = line_length(text, int_max(cols - form.indent, 1)),
                     next = length + strspn(text + length, " ");
        put_line(page, form, text, length);
        form = (struct paragraph){ form.indent + form.hang, 0, form.style,
                                   form.styled > next ? form.styled - next : 0 };
        text += next;
    } while (*text);
}

static void print_line(struct page *page, int indent, int style, const char *text)
{
    put_wrapped(page, (struct paragraph){ indent, HANG, style, SIZE_MAX }, page->text_cols, text);
}

static void print_fixed_line(struct page *page, int last_col, const char *text)
{
    put_wrapped(page, (struct paragraph){ .hang = last_col + 2 * HANG },
                last_col ? int_max(page->cols, page->text_cols) : INT32_MAX, text);
}

static void put_to_copy(struct page *page, int indent, const char *text)
{
    while (*text) {
        const size_t length = fix_piece_line_length(text, page->text_cols - indent);
        AUTO_FREE char *line = alloc_printf("%.*s%s", (int)length, text, text[length] ? "\\" : "");
        put_line(page, (struct paragraph){ indent, 0, ROLE_GOOD | STYLE_BOLD, SIZE_MAX }, line,
                 strlen(line));
        indent = text[length - 1] == ' ' ? indent : 0; /* within a word, spaces would part it */
        text += length;
    }
}

static void print_fix(struct page *page, int indent, const struct finding *finding)
{
    const struct paragraph first = { indent, FIX_HANG, ROLE_GOOD | STYLE_BOLD, FIX_HANG - 1 };
    AUTO_CLEAR(fix_pieces_clear) struct fix_pieces pieces = fix_pieces_of(finding);
    const bool is_whole = !pieces.count || pieces.items->is_to_copy ||
                          indent + FIX_HANG + text_cols(finding->fix) <= page->text_cols;
    AUTO_FREE char *start = alloc_printf("fix: %s", is_whole ? finding->fix : pieces.items->text);
    put_wrapped(page, first, page->text_cols, text_clean(start));
    for (size_t i = 1; !is_whole && i < pieces.count; i++) {
        if (pieces.items[i].is_to_copy)
            put_to_copy(page, indent + FIX_HANG, text_clean(pieces.items[i].text));
        else
            put_wrapped(page, (struct paragraph){ .indent = indent + FIX_HANG }, page->text_cols,
                        text_clean(pieces.items[i].text));
    }
}

static void print_notice(struct page *page, const struct notice *notice)
{
    const struct finding *finding = notice->finding;
    const struct label name = text_label("%s [%s]", severity_names[finding->severity], finding->id);
    AUTO_FREE char *text = alloc_printf("%s%s: %s%s", name.text, notice->when, finding->message,
                                        finding_cost_text(finding).text);
    put_wrapped(
        page,
        (struct paragraph){ notice->indent, HANG,
                            (finding->severity == SEVERITY_WARNING ? ROLE_WARNING : ROLE_ACCENT) |
                                STYLE_BOLD,
                            strlen(name.text) },
        page->text_cols, text_clean(text));
    if (!notice->shares_fix)
        print_fix(page, notice->indent + HANG, finding);
}

static void print_picture(struct page *page, struct canvas canvas)
{
    page->lines += (size_t)canvas.rows;
    if (page->out)
        print_text(page->out, &canvas, page->depth);
    canvas_destroy(&canvas);
}

const struct renderer text_renderer = { print_line,
                                        print_notice,
                                        page_titles_as_line,
                                        page_row_as_line,
                                        .picture = print_picture,
                                        .fixed_line = print_fixed_line };
