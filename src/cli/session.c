/* Sets up a collector and an analysis as the options say. */
#include "cli/session.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/alloc.h"

enum { HOLD_INTERVALS = 3, MAX_HELD_BACK = 1 << 20 };

volatile sig_atomic_t session_interrupted;

static void on_signal(int signal)
{
    session_interrupted = signal;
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

static void on_log(void *context, enum log_kind kind, const char *about, const char *text)
{
    struct session *session = context;
    if (kind == LOG_DETAIL && !session->options->verbose)
        return;
    if (!session->mode.quiet)
        complain("%s: %s", about, text);
    else if (session->held_back.len < MAX_HELD_BACK)
        buffer_printf(&session->held_back, "%s: %s\n", about, text);
}

static int connect_nodes(struct session *session)
{
    const struct options *options = session->options;
    const struct session_info *info = &session->source.info;
    const bool is_local = session->source.is_local && options->transport == METHOD_AUTO;
    struct live_settings settings = {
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
        .runs_nvidia_smi = !options->no_nvidia_smi,
        .may_prompt = !session->mode.unattended,
        .files = session->mode.files,
    };
    if (options->transport == METHOD_SRUN && !settings.transport.has_srun)
        return complain("--transport srun needs a Slurm job: run inside one, or pass --job ID");
    if (options->ssh_config && access(options->ssh_config, R_OK) < 0 &&
        strcmp(options->ssh_config, "none") != 0)
        return complain("%s: %m", options->ssh_config);
    if (options->output) {
        struct error err;
        settings.recorder = recorder_open(options->output, options->force, info, &err);
        if (!settings.recorder)
            return complain("%s", err.text);
    }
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
    session->analysis = analysis_create(
        session->cluster,
        (struct analysis_settings){ .hold = mode.once || mode.holds_nothing ? 1 : HOLD_INTERVALS,
                                    .checks.expectation =
                                        options->command == CMD_CHECK && options->has_expectation
                                            ? &options->expectation
                                            : NULL,
                                    .checks.for_json = options->format == FORMAT_JSON,
                                    .compares_front_end = mode.front_end });
    if (session->source.replay)
        session->player = player_start(session->collector, session->source.replay);
    else
        status = connect_nodes(session);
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
    if (session->live) {
        live_stop_recording(session->live);
        if (live_recording_failed(session->live))
            status = STATUS_USAGE;
    }
    char *rest = session->held_back.data;
    for (const char *line; (line = strsep(&rest, "\n")) && *line;)
        complain("%s", line);
    /* A thread may be stuck in a library whose exit handler would pull it apart. */
    if (session->collector && !collector_stop(session->collector))
        _exit(fflush(stdout) == 0 ? status : STATUS_USAGE);
    analysis_destroy(session->analysis);
    if (session->collector)
        collector_destroy(session->collector);
    source_clear(&session->source);
    buffer_clear(&session->held_back);
    return status;
}

bool session_step(struct session *session)
{
    return session->collector->source->step(session->collector->source);
}

int session_snapshot(struct session *session)
{
    const struct cluster *cluster = session->cluster;
    const int64_t at = session->options->at_ms;
    session->collector->source->snapshot(session->collector->source, at);
    if (session->player && at > replay_length(session->source.replay))
        complain("the recording ends at %.1f s", (double)cluster->now / 1000);
    if (session->player && at < 0 && cluster->ranks_seen >= 0 && cluster->ranks_seen < cluster->now)
        complain("this is the end of the recording; ranks were last seen with --at %.3f",
                 (double)cluster->ranks_seen / 1000);
    return session_interrupted ? 128 + session_interrupted : STATUS_FINE;
}

void session_analyse(struct session *session)
{
    cluster_settle(session->cluster);
    analysis_update(session->analysis);
}

bool session_has_missed(const struct session *session, const struct node *node)
{
    return node->state != NODE_UP &&
           !(node->state == NODE_STALE && session->cluster->batch_job_ended);
}

int session_report_unread(const struct session *session)
{
    int status = STATUS_FINE;
    for (size_t i = 0; i < session->cluster->count; i++) {
        const struct node *node = &session->cluster->nodes[i];
        if (session_has_missed(session, node)) {
            complain("%s: %s", node->name, node_down_reason(node));
            status = STATUS_UNREAD;
        }
    }
    return status;
}
