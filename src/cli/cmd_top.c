/* ranktop and ranktop demo: the live view. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli/commands.h"
#include "ui/print.h"
#include "ui/screen.h"
#include "ui/ui.h"
#include "util/clock.h"

/* While nodes come and go, the screen follows at once, within a share of the time. */
enum { MIN_PAUSE_MS = 100, ANALYSIS_SHARE = 5, IDLE_FRAME_MS = 1000, MEMORY_AFTER_MS = 300 };
enum { MAX_SPEED = 64, SEEK_STEPS = 10, STACK_INTERVALS = 4 };

struct top {
    struct session session;
    struct ui *ui;
    bool quit;
    bool updated;        /* the analysis has been, since the view was refreshed */
    bool dirty;          /* a frame is due */
    bool afresh;         /* and the terminal is to be cleared first */
    unsigned generation; /* the cluster's, at the last analysis between intervals */
    int64_t next_analysis, next_frame, next_step, next_stacks; /* on the steady clock */
    struct rank_ref pointed;                                   /* the rank under the cursor */
    int64_t memory_due;                                        /* 0 once it has been asked for */
};

static void on_interval(void *context)
{
    struct top *top = context;
    session_analyse(&top->session);
    top->updated = true;
}

static struct canvas paint(struct top *top)
{
    struct canvas canvas = canvas_create(screen_size(), top->session.options->ascii);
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

/* Of the intervals on the way, only those that the history view shows need analysing. */
static void seek(struct top *top, int64_t time)
{
    struct session *session = &top->session;
    const int64_t lead = (int64_t)(HISTORY_LENGTH + session->analysis->settings.hold) *
                         session->cluster->info->interval_ms;
    session->mode.on_interval = NULL;
    player_seek(session->player, time - lead);
    session->mode.on_interval = on_interval;
    on_interval(top);
    player_seek(session->player, time > session->cluster->now ? time : session->cluster->now);
    ui_refresh(top->ui);
}

static void carry_out(struct top *top, enum action action)
{
    struct playback *playback = &top->ui->playback;
    const struct cluster *cluster = top->session.cluster;
    const int64_t leap = playback->length / SEEK_STEPS + cluster->info->interval_ms;
    if (action == ACT_QUIT)
        top->quit = true;
    if (action == ACT_REDRAW)
        top->afresh = true;
    if (action == ACT_STEP || action == ACT_STEP_BACK)
        playback->paused = true;
    if (action == ACT_PAUSE) {
        playback->paused = !playback->paused;
        if (!playback->replaying)
            live_pause(top->session.live, playback->paused);
        else if (!playback->paused && cluster->now >= playback->length)
            seek(top, 0);
    } else if (action == ACT_SAVE) {
        save_screen(top);
    } else if (action == ACT_STEP) {
        session_step(&top->session);
        ui_refresh(top->ui);
    } else if (action == ACT_STEP_BACK) {
        seek(top, cluster->now - 1);
    } else if (action == ACT_SEEK || action == ACT_SEEK_BACK) {
        seek(top, action == ACT_SEEK ? cluster->now + leap : cluster->now - leap);
    } else if (action == ACT_FASTER || action == ACT_SLOWER) {
        playback->speed =
            fmin(fmax(playback->speed * (action == ACT_FASTER ? 2 : 0.5), 0.25), MAX_SPEED);
    }
}

static void read_keys(struct top *top)
{
    for (struct input input; !top->quit && (input = screen_read()).kind != GOT_NOTHING;) {
        top->quit = input.kind == GOT_HANGUP;
        if (input.kind == GOT_KEY && input.key)
            carry_out(top, ui_key(top->ui, input.key));
        if (input.kind == GOT_CLICK)
            carry_out(top, ui_click(top->ui, input.row, input.col));
        top->dirty = true;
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
    session_step(session);
    const int64_t now = clock_steady_ms();
    if (top->generation != session->cluster->generation && now >= top->next_analysis &&
        !top->ui->playback.paused) {
        top->generation = session->cluster->generation;
        on_interval(top);
        top->next_analysis = now + MIN_PAUSE_MS + (clock_steady_ms() - now) * ANALYSIS_SHARE;
    }
    if (live_recording_failed(session->live) && top->ui->playback.recording) {
        top->ui->playback.recording = false;
        snprintf(top->ui->notice, sizeof top->ui->notice,
                 "The recording has stopped: the file cannot be written.");
    }
    ask_memory(top, now);
    if (top->ui->view == VIEW_WHERE && !top->ui->playback.paused && now >= top->next_stacks) {
        const int64_t interval = session->cluster->info->interval_ms;
        live_ask_stacks(session->live, STACK_INTERVALS * interval);
        top->next_stacks = now + interval;
    }
}

static void follow_replay(struct top *top)
{
    struct playback *playback = &top->ui->playback;
    const int64_t now = clock_steady_ms(),
                  pause = llround(top->session.cluster->info->interval_ms / playback->speed);
    if (playback->paused || top->next_step > now + pause)
        top->next_step = now + pause;
    if (now < top->next_step || playback->paused) {
        loop_run(
            top->session.collector->loop,
            (int)(top->next_step - now < MIN_PAUSE_MS ? top->next_step - now + 1 : MIN_PAUSE_MS));
        return;
    }
    top->next_step = now + pause;
    if (session_step(&top->session))
        return;
    if (top->session.options->command == CMD_DEMO) {
        seek(top, 0);
    } else {
        playback->paused = top->dirty = true;
        snprintf(top->ui->notice, sizeof top->ui->notice,
                 "The recording ends here. Z plays it again; < seeks back.");
    }
}

static void show(struct top *top)
{
    const int64_t now = clock_steady_ms();
    if (!top->dirty && now < top->next_frame)
        return;
    struct canvas canvas = paint(top);
    if (screen_show(&canvas, top->afresh))
        top->dirty = top->afresh = false;
    canvas_destroy(&canvas);
    /* Ages and counts of seconds move on even when no message comes. */
    top->next_frame = now + IDLE_FRAME_MS + MIN_PAUSE_MS;
}

static int watch(struct top *top)
{
    struct session *session = &top->session;
    const struct options *options = session->options;
    struct error err;
    const int keyboard = screen_open(options->colour != COLOUR_NEVER, !options->no_mouse, &err);
    if (keyboard < 0)
        return complain("%s", err.text);
    loop_watch(session->collector->loop, keyboard, false, wake, NULL);
    session_analyse(session);
    top->ui = ui_create(session->analysis);
    top->ui->has_colour = screen_has_colour();
    top->ui->playback.recording = options->output != NULL;
    if (session->source.replay) {
        top->ui->playback.replaying = true;
        top->ui->playback.paused = options->at_ms >= 0;
        top->ui->playback.length = replay_length(session->source.replay);
        top->next_step = INT64_MAX;
        seek(top, options->at_ms);
    }
    while (!top->quit && !session_interrupted) {
        show(top);
        if (session->live)
            follow_nodes(top);
        else
            follow_replay(top);
        if (top->updated)
            ui_refresh(top->ui);
        if (top->updated)
            top->dirty = true;
        top->updated = false;
        read_keys(top);
    }
    screen_close();
    ui_destroy(top->ui);
    return STATUS_FINE;
}

int cmd_top(const struct options *given)
{
    struct options offering = *given;
    const struct options *options = &offering;
    if (!isatty(STDOUT_FILENO) || options->format != FORMAT_TEXT)
        return options->output ? complain("without a terminal, record with 'ranktop record'")
                               : cmd_report(options);
    offering.offers_jobs = !options->process && options->transport == METHOD_AUTO;
    struct top top = { .dirty = true };
    const int status = session_open(
        &top.session, options,
        (struct session_mode){
            .front_end = true, .quiet = true, .on_interval = on_interval, .context = &top });
    if (status == STATUS_CONTINUE)
        return session_close(&top.session, STATUS_FINE);
    return session_close(&top.session, status ? status : watch(&top));
}
