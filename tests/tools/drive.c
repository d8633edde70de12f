/* Drives the views without a terminal, on a recording:
 *
 *   drive SCRIPT OPTION...
 *
 * The options are ranktop's. The script is words: COLSxROWS sets the size, Enter, Esc, Up and the
 * like or any other characters are keys, @ROW,COL clicks, and
 *   show    prints the screen;
 *   sizes   draws it at many sizes;
 *   monkey  presses seeded random keys at random sizes;
 *   next    plays one more interval;
 *   =MS     seeks to that time;
 *   analyses  plays on to the end, and prints the CPU seconds that an interval's analysis takes;
 *   time    prints the CPU seconds that a key and its frame take.
 *
 * It ends with a message if a frame of `sizes` or `monkey` breaks a rule of check_frame(). */
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/parse.h"
#include "cli/session.h"
#include "draw/print.h"
#include "ui/ui.h"
#include "util/alloc.h"

enum { MONKEY_STEPS = 3000, TIMED_FRAMES = 2000 };

struct driver {
    struct session session;
    struct ui *ui;
    struct size size;
    clock_t analysing; /* so far */
    bool checks;       /* each frame */
};

static const struct {
    const char *name;
    int key;
} named[] = {
    { "Enter", INPUT_ENTER },    { "Esc", INPUT_ESCAPE }, { "Up", INPUT_UP },
    { "Down", INPUT_DOWN },      { "Left", INPUT_LEFT },  { "Right", INPUT_RIGHT },
    { "Home", INPUT_HOME },      { "End", INPUT_END },    { "PgUp", INPUT_PAGE_UP },
    { "PgDn", INPUT_PAGE_DOWN }, { "Tab", '\t' },
};

static bool row_has(const struct canvas *canvas, int row, const wchar_t *text)
{
    wchar_t *line = alloc_zeroed((size_t)canvas->cols + 1, sizeof *line);
    for (int col = 0; col < canvas->cols; col++)
        line[col] = canvas->cells[row * canvas->cols + col].glyph;
    const bool found = wcsstr(line, text);
    free(line);
    return found;
}

static bool is_same_again(struct driver *driver, const struct canvas *canvas)
{
    struct canvas again = canvas_create(driver->size, canvas->ascii);
    ui_layout(driver->ui, driver->size);
    ui_draw(driver->ui, &again);
    const bool same =
        memcmp(canvas->cells, again.cells,
               (size_t)canvas->rows * (size_t)canvas->cols * sizeof *again.cells) == 0;
    canvas_destroy(&again);
    return same;
}

/* The rule that the frame breaks, or NULL. */
static const char *broken_rule(struct driver *driver, const struct canvas *canvas)
{
    const struct ui *ui = driver->ui;
    if (!is_same_again(driver, canvas))
        return "a second frame differs from the first";
    if (canvas->rows < 8 || canvas->cols < 30)
        return canvas->cols < 10 || row_has(canvas, 0, L"Too small") ? NULL : "it is not too small";
    if (!ui->prompt && !*ui->notice && !row_has(canvas, canvas->rows - 1, L"q Quit"))
        return "the key bar is missing";
    if (ui->help)
        return row_has(canvas, 0, L" help ") ? NULL : "the title of the help is missing";
    if (!row_has(canvas, 0, L"["))
        return "the title is missing";
    return NULL;
}

static void check_frame(struct driver *driver, const struct canvas *canvas)
{
    const char *rule = broken_rule(driver, canvas);
    if (!rule)
        return;
    print_text(stderr, canvas, DEPTH_PLAIN);
    fprintf(stderr, "at %dx%d %s\n", canvas->cols, canvas->rows, rule);
    _exit(EXIT_FAILURE);
}

static void draw(struct driver *driver, bool print)
{
    struct canvas canvas = canvas_create(driver->size, driver->session.options->ascii);
    ui_layout(driver->ui, driver->size);
    ui_draw(driver->ui, &canvas);
    if (driver->checks)
        check_frame(driver, &canvas);
    if (print)
        print_text(stdout, &canvas, output_page(driver->session.options).depth);
    canvas_destroy(&canvas);
}

static void press(struct driver *driver, int key)
{
    ui_key(driver->ui, key);
    draw(driver, false);
}

static void try_sizes(struct driver *driver)
{
    const struct size kept = driver->size;
    for (int rows = 1; rows < 70; rows += 1 + rows / 6) {
        for (int cols = 1; cols < 260; cols += 1 + cols / 6) {
            driver->size = (struct size){ rows, cols };
            draw(driver, false);
        }
    }
    driver->size = kept;
}

static void seek(struct driver *driver, int64_t time)
{
    session_seek(&driver->session, time);
    session_finish_seek(&driver->session);
}

/* As live, the model moves on between two analyses. */
static void play_events(struct driver *driver, int count)
{
    struct player *player = driver->session.player;
    for (; count > 0; count--) {
        if (player_advance(player))
            continue;
        const bool is_over =
            player_goal(player) == replay_interval_count(driver->session.source.replay);
        player_seek(player, is_over ? 0 : player_goal(player) + 1, HISTORY_LENGTH);
    }
}

/* The recording plays on and starts again meanwhile, so that what the cursor is on comes
 * and goes. */
static void monkey(struct driver *driver)
{
    static const char keys[] = "1234567c[]+-sIpmnNbdgt/\\?e0";
    unsigned seed = 1;
    for (int step = 0; step < MONKEY_STEPS; step++) {
        const int dice = rand_r(&seed) % 100, pick = rand_r(&seed);
        if (dice < 5)
            driver->size = (struct size){ 1 + pick % 60, 1 + rand_r(&seed) % 200 };
        else if (dice < 12)
            ui_click(driver->ui, pick % driver->size.rows, rand_r(&seed) % driver->size.cols);
        else if (dice < 30)
            play_events(driver, 1 + pick % 16);
        press(driver,
              dice < 60 ? named[pick % COUNT_OF(named)].key : keys[pick % (int)strlen(keys)]);
    }
}

static void time_frames(struct driver *driver)
{
    const clock_t start = clock();
    for (int frame = 0; frame < TIMED_FRAMES; frame++)
        press(driver, frame / 50 % 2 ? INPUT_UP : INPUT_DOWN);
    printf("%g\n", (double)(clock() - start) / CLOCKS_PER_SEC / TIMED_FRAMES);
}

static void time_analyses(struct driver *driver)
{
    int count = 0;
    driver->analysing = 0;
    while (session_step(&driver->session))
        count++;
    printf("%g\n", (double)driver->analysing / CLOCKS_PER_SEC / count);
}

static void run_word(struct driver *driver, const char *word)
{
    char *end;
    const int first = (int)strtol(*word == '@' ? word + 1 : word, &end, 10);
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (strcmp(word, named[i].name) == 0) {
            press(driver, named[i].key);
            return;
        }
    }
    driver->checks = strcmp(word, "sizes") == 0 || strcmp(word, "monkey") == 0;
    if (*word == '@')
        ui_click(driver->ui, first, (int)strtol(end + 1, NULL, 10));
    else if (*word == '=')
        seek(driver, strtoll(word + 1, NULL, 10));
    else if (first && *end == 'x')
        driver->size = (struct size){ (int)strtol(end + 1, NULL, 10), first };
    else if (strcmp(word, "sizes") == 0)
        try_sizes(driver);
    else if (strcmp(word, "monkey") == 0)
        monkey(driver);
    else if (strcmp(word, "next") == 0)
        session_step(&driver->session);
    else if (strcmp(word, "analyses") == 0)
        time_analyses(driver);
    else if (strcmp(word, "time") == 0)
        time_frames(driver);
    else
        for (const char *key = word; strcmp(word, "show") != 0 && *key; key++)
            press(driver, *key);
    draw(driver, strcmp(word, "show") == 0);
}

static void on_jump(void *context)
{
    const struct driver *driver = context;
    if (driver->ui)
        ui_refresh(driver->ui);
}

static void on_interval(void *context)
{
    struct driver *driver = context;
    driver->analysing -= clock();
    session_analyse(&driver->session);
    driver->analysing += clock();
    on_jump(driver);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], TOPOLOGIES_ARGUMENT) == 0)
        return topologies_main();
    setlocale(LC_CTYPE, "");
    struct options options;
    struct driver driver = { .size = { 24, 80 } };
    if (argc < 3 || options_parse(&options, argc - 1, argv + 1) >= 0)
        return STATUS_USAGE;
    const int status = session_open(&driver.session, &options,
                                    (struct session_mode){ .front_end = true,
                                                           .on_interval = on_interval,
                                                           .on_jump = on_jump,
                                                           .context = &driver });
    if (!status) {
        session_analyse(&driver.session);
        session_snapshot(&driver.session);
        driver.ui = ui_create(driver.session.analysis);
        driver.ui->has_colour = output_page(&options).depth >= DEPTH_8;
        draw(&driver, false);
        char *script = argv[1];
        for (const char *word; (word = strsep(&script, " "));)
            run_word(&driver, word);
        ui_destroy(driver.ui);
    }
    const int closed = session_close(&driver.session, status);
    options_clear(&options);
    return closed;
}
