/* Drives the views without a terminal, on a recording:
 *
 *   drive SCRIPT OPTION...
 *
 * The options are ranktop's. The script is words: COLSxROWS sets the size, Enter, Esc, Up and the
 * like or any other characters are keys, @ROW,COL clicks, and
 *   show    prints the screen;
 *   sizes   draws it at many sizes;
 *   monkey  presses seeded random keys at random sizes;
 *   time    prints the CPU seconds that a key and its frame take. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cli/session.h"
#include "cli/topologies.h"
#include "ui/print.h"
#include "ui/ui.h"
#include "util/alloc.h"

enum { MONKEY_STEPS = 3000, TIMED_FRAMES = 2000 };

struct driver {
    struct session session;
    struct ui *ui;
    struct size size;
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

static void draw(struct driver *driver, bool print)
{
    struct canvas canvas = canvas_create(driver->size, driver->session.options->ascii);
    ui_draw(driver->ui, &canvas);
    if (print)
        print_text(stdout, &canvas, options_depth(driver->session.options));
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

/* The recording plays on and starts again meanwhile, so that what the cursor is on comes and goes.
 */
static void monkey(struct driver *driver)
{
    static const char keys[] = "12345[]+-sIpmnNbdgt/\\?e0";
    unsigned seed = 1;
    for (int step = 0; step < MONKEY_STEPS; step++) {
        const int dice = rand_r(&seed) % 100, pick = rand_r(&seed);
        if (dice < 5)
            driver->size = (struct size){ 1 + pick % 60, 1 + rand_r(&seed) % 200 };
        else if (dice < 12)
            ui_click(driver->ui, pick % driver->size.rows, rand_r(&seed) % driver->size.cols);
        else if (dice < 15 && !session_replay_step(&driver->session))
            session_seek(&driver->session, 0);
        ui_refresh(driver->ui);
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

static void obey(struct driver *driver, const char *word)
{
    char *end;
    const int first = (int)strtol(word + (*word == '@'), &end, 10);
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (strcmp(word, named[i].name) == 0) {
            press(driver, named[i].key);
            return;
        }
    }
    if (*word == '@')
        ui_click(driver->ui, first, (int)strtol(end + 1, NULL, 10));
    else if (first && *end == 'x')
        driver->size = (struct size){ (int)strtol(end + 1, NULL, 10), first };
    else if (strcmp(word, "sizes") == 0)
        try_sizes(driver);
    else if (strcmp(word, "monkey") == 0)
        monkey(driver);
    else if (strcmp(word, "time") == 0)
        time_frames(driver);
    else
        for (const char *key = word; strcmp(word, "show") != 0 && *key; key++)
            press(driver, *key);
    draw(driver, strcmp(word, "show") == 0);
}

static void on_interval(void *context)
{
    analysis_update(((struct driver *)context)->session.analysis);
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
    const int status = session_open(
        &driver.session, &options,
        (struct session_mode){ .front_end = true, .on_interval = on_interval, .context = &driver });
    if (!status) {
        session_snapshot(&driver.session);
        driver.ui = ui_create(driver.session.analysis);
        draw(&driver, false);
        char *script = argv[1];
        for (const char *word; (word = strsep(&script, " "));)
            obey(&driver, word);
        ui_destroy(driver.ui);
    }
    const int closed = session_close(&driver.session, status);
    options_clear(&options);
    return closed;
}
