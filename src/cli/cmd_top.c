/* ranktop and ranktop demo: the live view. */
#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/installation.h"
#include "collect/stack_requests.h"
#include "draw/print.h"
#include "ui/key_bar.h"
#include "ui/screen.h"
#include "ui/ui.h"
#include "util/alloc.h"
#include "util/clock.h"

/* While nodes come and go, the screen follows at once, within a part of the time. */
enum { MIN_PAUSE_MS = 100, PAUSE_PER_ANALYSIS = 5, IDLE_FRAME_MS = 1000, MEMORY_AFTER_MS = 300 };
enum { MAX_SPEED = 64, SEEK_STEPS = 10, STACK_INTERVALS = 4, WORK_MS = 3, PROGRESS_AFTER_MS = 200 };

struct top {
    struct session session;
    struct ui *ui;
    int keyboard;
    struct canvas frame; /* the last, or zeroed */
    bool quit;
    bool is_paused;     /* as the nodes' source knows */
    uint64_t goal;      /* of a replay, in intervals */
    int64_t seek_start; /* 0 unless the user waits for that goal */
    bool stops_seek;
    bool updated;             /* the analysis has been, since the view was refreshed */
    bool dirty;               /* a frame is due */
    bool afresh;              /* and the terminal is to be cleared first */
    unsigned cluster_version; /* at the last analysis between intervals */
    int64_t next_analysis, next_frame, next_step, next_stacks; /* on the steady clock */
    struct rank_ref pointed;                                   /* the rank under the cursor */
    int64_t memory_due;                                        /* 0 once it has been asked for */
};

static void on_change(void *context)
{
    struct top *top = context;
    top->updated = true;
    top->dirty = top->dirty || !top->seek_start;
}

static void on_interval(void *context)
{
    struct top *top = context;
    session_analyse(&top->session);
    on_change(top);
}

static void on_note(void *context, const char *text)
{
    struct top *top = context;
    if (top->ui)
        snprintf(top->ui->notice, sizeof top->ui->notice, "%c%s.", toupper((unsigned char)*text),
                 text + 1);
}

/* Before the views are used. */
static void catch_up(struct top *top)
{
    if (top->updated)
        ui_refresh(top->ui);
    top->updated = false;
}

static struct canvas paint(struct top *top)
{
    struct canvas canvas = canvas_create(screen_size(), top->session.options->ascii);
    catch_up(top);
    ui_layout(top->ui, (struct size){ canvas.rows, canvas.cols });
    ui_draw(top->ui, &canvas);
    return canvas;
}

static void save_screen(struct top *top)
{
    const time_t now = time(NULL);
    struct label stem, name;
    FILE *file = NULL;
    strftime(stem.text, sizeof stem.text, "ranktop-%Y%m%d-%H%M%S", localtime(&now));
    errno = EEXIST;
    for (int n = 1; !file && errno == EEXIST; n++) {
        name = n == 1 ? text_label("%s.txt", stem.text) : text_label("%s-%d.txt", stem.text, n);
        file = fopen(name.text, "wxe");
    }
    if (file) {
        struct canvas canvas = paint(top);
        print_text(file, &canvas, DEPTH_PLAIN);
        canvas_destroy(&canvas);
    }
    if (file && fclose(file) == 0)
        snprintf(top->ui->notice, sizeof top->ui->notice, "Saved %s", name.text);
    else
        snprintf(top->ui->notice, sizeof top->ui->notice, "Cannot save %s: %s", name.text,
                 strerror(errno));
}

/* The player may be at work just now, so this only notes the wish. */
static void seek(struct top *top, uint64_t intervals)
{
    const uint64_t count = replay_interval_count(top->session.source.replay);
    top->goal = intervals > count ? count : MAX(intervals, 1);
    top->seek_start = clock_steady_ms();
}

static void seek_by(struct top *top, int direction)
{
    const uint64_t leap = replay_interval_count(top->session.source.replay) / SEEK_STEPS + 1;
    if (direction > 0)
        seek(top, top->goal + leap);
    else
        seek(top, top->goal > leap ? top->goal - leap : 0);
}

static void carry_out(struct top *top, enum action action)
{
    struct playback *playback = &top->ui->playback;
    if (action == ACT_QUIT)
        top->quit = true;
    if (action == ACT_REDRAW)
        top->afresh = true;
    if (action == ACT_PAUSE) {
        playback->paused = !playback->paused;
        if (playback->replaying && !playback->paused &&
            top->goal >= replay_interval_count(top->session.source.replay))
            seek(top, 0);
    } else if (action == ACT_SAVE) {
        save_screen(top);
    } else if (action == ACT_STEP || action == ACT_STEP_BACK) {
        playback->paused = true;
        seek(top, action == ACT_STEP ? top->goal + 1 : top->goal - 1);
    } else if (action == ACT_SEEK || action == ACT_SEEK_BACK) {
        seek_by(top, action == ACT_SEEK ? 1 : -1);
    } else if (action == ACT_FASTER || action == ACT_SLOWER) {
        playback->speed =
            fmin(fmax(playback->speed * (action == ACT_FASTER ? 2 : 0.5), 0.25), MAX_SPEED);
    } else if (action == ACT_NONE) {
        canvas_destroy(&top->frame); /* the key was for a view, which must show it even in a seek */
        top->frame = (struct canvas){ 0 };
    }
}

static void read_keys(struct top *top)
{
    for (struct input input; !top->quit && (input = screen_read()).kind != GOT_NOTHING;) {
        top->quit = input.kind == GOT_HANGUP;
        top->dirty = true;
        catch_up(top);
        if (input.kind == GOT_KEY && input.key == INPUT_ESCAPE && top->seek_start &&
            !top->ui->prompt)
            top->stops_seek = top->ui->playback.paused = true;
        else if (input.kind == GOT_KEY && input.key)
            carry_out(top, ui_key(top->ui, input.key));
        else if (input.kind == GOT_CLICK)
            carry_out(top, ui_click(top->ui, input.row, input.col));
        else
            carry_out(top, ACT_NONE);
    }
}

static void wake(void *context)
{
    (void)context;
}

/* Reading where a rank's memory is stalls it, so it is done once, when the cursor comes to rest. */
static void ask_memory(struct top *top, int64_t now)
{
    const struct ui *ui = top->ui;
    const int pid = ui_pointed_pid(ui);
    if (pid != top->pointed.pid || ui->node != top->pointed.node) {
        top->pointed = (struct rank_ref){ (uint32_t)ui->node, pid, 0 };
        top->memory_due = now + MEMORY_AFTER_MS;
    }
    if (!pid || !top->memory_due || now < top->memory_due)
        return;
    live_ask_memory(top->session.live, ui->node, pid);
    top->memory_due = 0;
}

static void follow_nodes(struct top *top)
{
    struct session *session = &top->session;
    if (top->is_paused != top->ui->playback.paused)
        live_pause(session->live, top->is_paused = top->ui->playback.paused);
    session_step(session);
    const int64_t now = clock_steady_ms();
    if (now >= top->next_analysis && !top->is_paused &&
        version_is_new(&top->cluster_version, session->cluster->version)) {
        on_interval(top);
        top->next_analysis = now + MIN_PAUSE_MS + (clock_steady_ms() - now) * PAUSE_PER_ANALYSIS;
    }
    if (session->recording_failed && top->ui->playback.recording) {
        top->ui->playback.recording = false;
        snprintf(top->ui->notice, sizeof top->ui->notice,
                 "The recording has stopped: the file cannot be written.");
    }
    ask_memory(top, now);
    if (top->ui->view == VIEW_CODE && !top->ui->playback.paused && now >= top->next_stacks) {
        const int64_t interval = session->cluster->interval_ms;
        live_ask_stacks(session->live, STACK_INTERVALS * interval, USUAL_STACKS_PER_SECOND);
        top->next_stacks = now + interval;
    }
}

static void reach_end(struct top *top)
{
    if (top->session.options->command == CMD_DEMO) {
        seek(top, 0);
        return;
    }
    top->ui->playback.paused = top->dirty = true;
    snprintf(top->ui->notice, sizeof top->ui->notice,
             "The recording ends here. Z plays it again; < seeks back.");
}

static void play_when_due(struct top *top)
{
    const struct playback *playback = &top->ui->playback;
    const int64_t now = clock_steady_ms(),
                  pause = llround(top->session.cluster->interval_ms / playback->speed);
    if (playback->paused || top->next_step > now + pause)
        top->next_step = now + pause;
    if (now < top->next_step || playback->paused) {
        loop_run(
            top->session.collector->loop,
            (int)(top->next_step - now < MIN_PAUSE_MS ? top->next_step - now + 1 : MIN_PAUSE_MS));
        return;
    }
    top->next_step = now + pause;
    if (top->goal < replay_interval_count(top->session.source.replay) &&
        !replay_is_damaged(top->session.source.replay))
        top->goal++;
    else
        reach_end(top);
}

static void follow_replay(struct top *top)
{
    struct player *player = top->session.player;
    if (top->goal != player_goal(player))
        player_seek(player, top->goal, HISTORY_LENGTH);
    if (top->stops_seek)
        player_stop(player);
    const uint64_t goal = top->goal = player_goal(player);
    if (player_work(player, WORK_MS) || top->goal != goal)
        return;
    top->goal = player_goal(player);
    top->stops_seek = false;
    if (top->seek_start) {
        top->seek_start = 0;
        top->next_step = INT64_MAX;
        top->dirty = true;
    } else if (!top->dirty || !top->updated) {
        play_when_due(top);
    }
}

/* What is on the way of a seek is of no interest, so the last frame stays until it is there. */
static void show(struct top *top)
{
    const int64_t now = clock_steady_ms();
    if (!top->dirty && now < top->next_frame)
        return;
    if (top->seek_start && (top->frame.cells || !top->next_frame) &&
        now < top->seek_start + PROGRESS_AFTER_MS)
        return;
    if (!top->seek_start || !top->frame.cells) {
        canvas_destroy(&top->frame);
        top->frame = paint(top);
    }
    if (top->seek_start)
        key_bar_draw_progress(&top->frame, player_progress(top->session.player));
    if (screen_show(&top->frame, top->afresh))
        top->dirty = top->afresh = false;
    /* Ages and counts of seconds move on even when no message comes. */
    top->next_frame = now + (top->seek_start ? 0 : IDLE_FRAME_MS) + MIN_PAUSE_MS;
}

/* The keyboard is served while another thread does the work. */
static void run_in_background(void *context, void (*work)(void *argument), void *argument)
{
    struct top *top = context;
    struct worker worker;
    if (!top->ui || !worker_start(&worker, work, argument)) {
        work(argument);
        return;
    }
    struct pollfd ready[] = { { worker.done, POLLIN, 0 }, { top->keyboard, POLLIN, 0 } };
    while (!top->quit && (poll(ready, COUNT_OF(ready), MIN_PAUSE_MS) <= 0 || !ready->revents)) {
        read_keys(top);
        show(top);
    }
    worker_join(&worker);
}

static void gather_rows(struct top *top)
{
    struct gathering *gathering = top->updated ? NULL : ui_begin_gathering(top->ui);
    if (!gathering)
        return;
    run_in_background(top, ui_gather, gathering);
    ui_end_gathering(top->ui, gathering);
    top->dirty = true;
    show(top);
}

static int watch(struct top *top)
{
    struct session *session = &top->session;
    const struct options *options = session->options;
    struct error err;
    top->keyboard = screen_open(options->colour != COLOUR_NEVER, !options->no_mouse, &err);
    if (top->keyboard < 0)
        return complain("%s", err.text);
    loop_watch(session->collector->loop, top->keyboard, false, wake, NULL);
    session_analyse(session);
    top->ui = ui_create(session->analysis);
    top->ui->owner_gathers = true;
    top->ui->has_colour = screen_has_colour();
    top->ui->playback.recording = options->output != NULL;
    if (session->source.replay) {
        top->ui->playback.replaying = true;
        top->ui->playback.paused = options->at_ms >= 0;
        top->ui->playback.length = replay_length(session->source.replay);
        seek(top, replay_intervals_by(session->source.replay, options->at_ms));
    }
    while (!top->quit && !session_interrupted) {
        show(top);
        gather_rows(top);
        if (session->live)
            follow_nodes(top);
        else
            follow_replay(top);
        read_keys(top);
    }
    screen_close();
    canvas_destroy(&top->frame);
    ui_destroy(top->ui);
    top->ui = NULL;
    return STATUS_FINE;
}

int cmd_top(const struct options *given)
{
    struct options offering = *given;
    const struct options *options = &offering;
    if (!isatty(STDOUT_FILENO) || options->format != FORMAT_TEXT)
        return options->output ? complain("without the live view, record with 'ranktop record'")
                               : cmd_report(options);
    installation_add_terminals();
    offering.offers_jobs = true;
    struct top top = { .dirty = true };
    const int status =
        session_open(&top.session, options,
                     (struct session_mode){ .front_end = true,
                                            .quiet = true,
                                            .on_interval = on_interval,
                                            .on_jump = on_change,
                                            .on_note = on_note,
                                            .background = { run_in_background, &top },
                                            .context = &top });
    if (status == STATUS_CONTINUE)
        return session_close(&top.session, STATUS_FINE);
    return session_close(&top.session, status ? status : watch(&top));
}
