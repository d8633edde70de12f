/* Sets up a collector and an analysis as the options say. */
#include "cli/session.h"

#include <string.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/progress.h"
#include "findings/analysis_archive.h"
#include "util/alloc.h"

enum { HOLD_INTERVALS = 3, BRIEF_HOLD_INTERVALS = 2, MAX_HELD_BACK = 1 << 20, MANY_NODES = 1000 };

/* Freeing a million ranks one by one would hold up the exit for a second. A leak checker can find
 * the sessions here. */
__attribute__((used)) static struct session *left_to_exit;
static size_t left_count;

volatile sig_atomic_t session_interrupted;

static void on_signal(int signal)
{
    if (!session_interrupted)
        output_stop_waiting();
    session_interrupted = signal;
}

int session_signal_status(void)
{
    return session_interrupted ? 128 + session_interrupted : STATUS_FINE;
}

static void catch_signals(void)
{
    static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction before;
        sigaction(signals[i], NULL, &before);
        if (signals[i] != SIGHUP || before.sa_handler != SIG_IGN) /* nohup */
            sigaction(signals[i],
                      &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_RESTART }, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* a recording past the quota is an error like any other */
}

static void keep_first_host(struct hostlist *hosts)
{
    struct hostlist first = { 0 };
    struct error err;
    hostlist_add(&first, hosts->hosts->name, hosts->hosts->user, hosts->hosts->slots, &err);
    hostlist_clear(hosts);
    *hosts = first;
}

static void on_interval(void *context)
{
    const struct session *session = context;
    if (session->mode.on_interval)
        session->mode.on_interval(session->mode.context);
}

static void say(struct session *session, const char *about, const char *text)
{
    if (!session->mode.quiet)
        complain("%s: %s", about, text);
    else if (session->held_back.len < MAX_HELD_BACK)
        buffer_printf(&session->held_back, "%s: %s\n", about, text);
}

static void on_log(void *context, enum log_kind kind, const char *about, const char *text)
{
    struct session *session = context;
    if (kind == LOG_NOTE && session->mode.on_note)
        session->mode.on_note(session->mode.context, text);
    else if (kind == LOG_NOTE)
        complain("%s", text);
    else if (session->options->verbose)
        say(session, about, text);
}

static void on_recording_failed(void *context, const char *reason)
{
    struct session *session = context;
    say(session, "warning", reason);
    session->recording_failed = true;
}

/* An analysis that has not begun is left so. */
static void on_jump(void *context)
{
    struct session *session = context;
    if (!session->analysis->hardware.comparison)
        return;
    if (session->cluster->intervals) {
        session_analyse(session);
    } else { /* the last conclusions are of nodes that have gone, and must not be shown meanwhile */
        episodes_clear(&session->analysis->episodes);
        analysis_update(session->analysis);
    }
    if (session->mode.on_jump)
        session->mode.on_jump(session->mode.context);
}

static void on_checkpoint(void *context, struct archive *archive)
{
    const struct session *session = context;
    analysis_archive(archive, session->analysis);
    if (!archive->has_failed)
        on_jump(context);
}

static int start_recording(struct session *session)
{
    const struct options *options = session->options;
    struct error err;
    session->recorder = recorder_open(options->output, options->force, &session->source.info, &err);
    if (!session->recorder)
        return complain("%s", err.text);
    session->indexer = indexer_create(
        &(struct indexer_settings){ session->recorder,
                                    &session->source.info,
                                    session->cluster->rules,
                                    { .hold = HOLD_INTERVALS, .compares_front_end = true },
                                    session->mode.background,
                                    on_recording_failed,
                                    session });
    session->collector->tap = indexer_tap(session->indexer);
    return STATUS_FINE;
}

void session_stop_recording(struct session *session)
{
    if (!session->indexer)
        return;
    if (session->live && session->cluster->batch_job_ended)
        live_end_interval(session->live); /* or the recording would end on a lost connection */
    if (session->player && (session_interrupted || replay_is_cut(session->source.replay) ||
                            replay_is_damaged(session->source.replay)))
        recorder_cut(session->recorder); /* a copy of a part must not pass for a whole run */
    if (recorder_why_not_kept(session->recorder))
        say(session, "warning", recorder_why_not_kept(session->recorder));
    indexer_destroy(session->indexer);
    session->indexer = NULL;
    session->collector->tap = (struct event_tap){ 0 };
}

static int connect_nodes(struct session *session)
{
    const struct options *options = session->options;
    const struct session_info *info = &session->source.info;
    const bool is_local = session->source.is_local && options->transport == METHOD_AUTO;
    const struct live_settings settings = {
        .transport = { .method = is_local ? METHOD_LOCAL : options->transport,
                       .batch_job = info->batch_job,
                       .has_srun = info->batch_job && session_info_is_slurm(info),
                       .gpus = info->batch_job_gpus,
                       .has_parts = info->batch_job_has_parts,
                       .ssh_config = options->ssh_config,
                       .accept_new_keys = options->accept_new_keys,
                       .timeout_ms = (int)options->timeout_ms },
        .probe = options->probe,
        .batch_job = info->batch_job ? session->source.job_id : NULL,
        .once = session->mode.once,
        .is_brief = session->mode.once || session->mode.is_brief,
        .takes_profile = options->command == CMD_RUN || options->command == CMD_RECORD,
        .runs_nvidia_smi = !options->no_nvidia_smi,
        .may_prompt = !session->mode.unattended,
        .files = session->mode.files,
        .has_interval = options->has_interval,
    };
    if (options->transport == METHOD_SRUN && !settings.transport.has_srun)
        return complain("--transport srun needs a Slurm job: run inside one, or pass --job ID");
    if (options->ssh_config && access(options->ssh_config, R_OK) < 0 &&
        strcmp(options->ssh_config, "none") != 0)
        return complain("%s: %m", options->ssh_config);
    if (options->output && start_recording(session) != STATUS_FINE && !session->mode.unattended)
        return STATUS_USAGE;
    session->live = live_start(session->collector, &settings);
    return STATUS_FINE;
}

int session_open(struct session *session, const struct options *options, struct session_mode mode)
{
    *session = (struct session){ .options = options, .mode = mode };
    struct session_info *info = &session->source.info;
    int status = source_open(&session->source, options);
    if (status)
        return status;
    if (!session->source.replay && mode.first_only)
        keep_first_host(&info->hosts);
    if (!session->source.replay && (mode.front_end || options->output))
        info->front_end = alloc_string(source_own_name().text);
    if (options->process)
        alloc_replace(&info->process, options->process);
    const struct collector_settings settings = {
        .info = info,
        .rules = { session->source.registry, info->process, .base = options->rank_base },
        .timeout_ms = (int)options->timeout_ms,
        .interrupted = &session_interrupted,
        .on_interval = on_interval,
        .log = on_log,
        .context = session,
    };
    struct error err;
    session->collector = collector_create(&settings, &err);
    if (!session->collector)
        return complain("%s", err.text);
    session->cluster = session->collector->cluster;
    session->cluster->watch_length = mode.once && !options->replay ? WATCH_ONCE
                                     : mode.is_brief               ? WATCH_BRIEF
                                                                   : WATCH_LONG;
    session->cluster->sums_up = mode.sums_up;
    session->analysis = analysis_create(
        session->cluster,
        (struct analysis_settings){ .hold = mode.once || mode.report_at_once ? 1
                                            : mode.is_brief                  ? BRIEF_HOLD_INTERVALS
                                                                             : HOLD_INTERVALS,
                                    .checks.expectation =
                                        options->command == CMD_CHECK && options->has_expectation
                                            ? &options->expectation
                                            : NULL,
                                    .compares_front_end = mode.front_end,
                                    .keeps_whole_run = mode.sums_up });
    if (session->source.replay)
        session->player = player_start(session->collector, session->source.replay,
                                       (struct player_handlers){ on_jump, on_checkpoint, session });
    if (!session->player)
        status = connect_nodes(session);
    else if (options->output)
        status = start_recording(session);
    catch_signals();
    return status;
}

int session_open_snapshot(struct session *session, const struct options *options,
                          struct session_mode mode)
{
    mode.once = true;
    const int status = session_open(session, options, mode);
    return status == STATUS_FINE ? session_snapshot(session) : status;
}

int session_close(struct session *session, int status)
{
    progress_end(&session->progress);
    session_stop_recording(session);
    if (session->recording_failed)
        status = STATUS_USAGE;
    if (session->player && replay_is_damaged(session->source.replay))
        status = complain("the recording is damaged: a part of it could not be played");
    char *rest = session->held_back.data;
    for (const char *line; (line = strsep(&rest, "\n")) && *line;)
        complain("%s", line);
    /* A thread may be stuck in a library whose exit handler would pull it apart. */
    if (session->collector && !collector_stop(session->collector))
        _exit(fflush(stdout) == 0 ? status : STATUS_USAGE);
    buffer_clear(&session->held_back);
    if (session->cluster && session->cluster->count >= MANY_NODES) {
        *ARRAY_PUSH(left_to_exit, left_count) = *session;
        return status;
    }
    analysis_destroy(session->analysis);
    if (session->collector)
        collector_destroy(session->collector);
    source_clear(&session->source);
    return status;
}

static void show_connecting(void *context)
{
    struct session *session = context;
    const struct cluster *cluster = session->cluster;
    const size_t connecting = cluster_count_state(cluster, NODE_CONNECTING);
    session->progress.what = "connecting to the nodes";
    if (connecting && !session->options->verbose)
        progress_show(&session->progress, 1 - (double)connecting / (double)cluster->count);
    else
        progress_end(&session->progress);
}

bool session_step_showing(struct session *session)
{
    const bool goes_on = session_step(session);
    show_connecting(session);
    return goes_on;
}

bool session_step(struct session *session)
{
    return session->collector->source->step(session->collector->source);
}

static bool draws_history(const struct options *options)
{
    const enum command command = options->command;
    return options->format == FORMAT_HTML ||
           ((command == CMD_TOP || command == CMD_DEMO || command == CMD_REPORT) &&
            options->format != FORMAT_JSON);
}

void session_seek(struct session *session, int64_t time)
{
    player_seek(session->player, replay_intervals_by(session->source.replay, time),
                draws_history(session->options) ? HISTORY_LENGTH : 0);
}

void session_finish_seek(struct session *session)
{
    struct progress progress = { .what = "playing the recording" };
    while (player_work(session->player, MAX_POLL_MS) && !session->recording_failed)
        progress_show(&progress, player_progress(session->player));
    progress_end(&progress);
}

void session_play_through(struct session *session)
{
    player_seek(session->player, UINT64_MAX, UINT64_MAX);
    session_finish_seek(session);
    player_play_tail(session->player);
}

int session_snapshot(struct session *session)
{
    const struct cluster *cluster = session->cluster;
    const int64_t at = session->options->at_ms;
    if (session->player) {
        session_seek(session, at < 0 ? INT64_MAX : at);
        session_finish_seek(session);
    } else {
        live_snapshot(session->live, show_connecting, session);
        progress_end(&session->progress);
    }
    if (session->player && at > replay_length(session->source.replay))
        complain("the recording ends at %.1f s", (double)cluster->now / 1000);
    if (session->player && at < 0 && session->options->command != CMD_CHECK &&
        session->options->command != CMD_WHERE && cluster->ranks_seen >= 0 &&
        cluster->ranks_seen < cluster->now)
        complain("this is the end of the recording; ranks were last seen with --at %.3f",
                 (double)cluster->ranks_seen / 1000);
    return session_signal_status();
}

static void prepare(void *analysis)
{
    analysis_prepare(analysis);
}

void session_analyse(struct session *session)
{
    cluster_settle(session->cluster);
    background_run(session->mode.background, prepare, session->analysis);
    analysis_publish(session->analysis);
}

bool session_is_at_end_of_run(const struct session *session)
{
    const struct cluster *cluster = session->cluster;
    const struct options *options = session->options;
    return session->player && options->at_ms < 0 && !options->has_expectation &&
           cluster->intervals &&
           (cluster->info->command.wrapper ||
            (cluster->ranks_seen >= 0 && !session->analysis->placements.rank_count)) &&
           !replay_is_cut(session->source.replay);
}

bool session_has_missed(const struct session *session, const struct node *node)
{
    return node->link.state != NODE_UP &&
           !(node->link.state == NODE_STALE &&
             (session->cluster->batch_job_ended || session->cluster->ending.cause));
}

int session_report_unread(const struct session *session)
{
    int status = STATUS_FINE;
    EACH_NODE (node, session->cluster) {
        if (session_has_missed(session, node)) {
            complain("%s: %s", node->name, node_down_reason(node));
            status = STATUS_UNREAD;
        }
    }
    return status;
}

void session_name_stacks(struct session *session)
{
    live_defer_names(session->live, false);
    while (live_awaits_names(session->live) && !session_interrupted)
        session_step(session);
}
