/* Where the hosts come from. */
#include "cli/source.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/find_job.h"
#include "cli/guess.h"
#include "cli/output.h"
#include "cli/plugins.h"
#include "cli/progress.h"
#include "hosts/hostfile.h"
#include "machine/devices.h"
#include "registry/allocation.h"
#include "registry/host_api.h"
#include "sections/document.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/embed.h"

EMBED(demo_recording, "obj/demo.gz");

struct label source_own_name(void)
{
    struct label name = { "" };
    gethostname(name.text, sizeof name.text - 1);
    text_clean(name.text);
    return name;
}

static int open_demo(void)
{
    const int fd = memfd_create("demo", MFD_CLOEXEC);
    return fd < 0 || pwrite(fd, demo_recording, demo_recording_size, 0) < 0 ? -1 : fd;
}

static void on_progress(void *progress, double part)
{
    progress_show(progress, part);
}

static int open_replay(struct source *source, const struct options *options, struct error *err)
{
    const char *name = options->replay ? options->replay : "the demo";
    const int fd = options->replay && !options->plays_demo
                       ? open(name, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                       : open_demo();
    if (fd < 0)
        return error_set(err, "%s: %s", name, strerror(errno));
    source->replay = replay_open(fd, name, &source->info, err);
    if (!source->replay)
        return -1;
    if (options->command == CMD_HOSTS)
        return replay_check_start(source->replay, err);
    struct progress progress = { .what = "reading a recording that has no index" };
    const int result = replay_index(source->replay, on_progress, &progress, err);
    progress_end(&progress);
    if (result == 0 && replay_is_cut(source->replay))
        complain("%s was cut off; it is whole up to %.1f s", name,
                 (double)replay_length(source->replay) / 1000);
    return result;
}

/* "job 1595539457" and "job n1:37821" are launches, which no scheduler knows. */
static bool looks_like_launch(const char *id)
{
    return strspn(id, "0123456789") >= 9 || strpbrk(id, ":@");
}

/* 1 if it is found, as allocation_find() returns it. `source->job_id` may be NULL. */
static int look_up(struct source *source, const struct options *options, struct error *err)
{
    struct session_info *info = &source->info;
    struct allocation allocation;
    const int found = allocation_find(source->registry, options->scheduler, source->job_id,
                                      (int)options->timeout_ms, &info->hosts, &allocation, err);
    if (found > 0) {
        info->scheduler = alloc_string(allocation.plugin->name);
        info->batch_job = *allocation.id ? alloc_string(allocation.id) : NULL;
        info->batch_job_has_parts = allocation.is_heterogeneous;
        info->batch_job_memory = allocation.memory;
        info->batch_job_cgroup = alloc_string(*allocation.cgroup ? allocation.cgroup : NULL);
        info->batch_job_is_part = allocation.is_part;
        info->batch_job_gpus = allocation.details.gpus > 0 && allocation.details.gpus <= MAX_DEVICES
                                   ? (int)allocation.details.gpus
                                   : 0;
        info->details = host_api_take_details(&allocation.details);
    }
    return found;
}

/* What starts with a digit is first tried as an id, and anything else as a name. */
static int find_named_job(struct source *source, const struct options *options, struct error *err)
{
    const char *typed = options->batch_job;
    const bool is_like_id = isdigit((unsigned char)*typed);
    char *named = NULL;
    source->job_id = alloc_string(typed);
    if (is_like_id && look_up(source, options, err) > 0)
        return 1;
    if (typed[strspn(typed, "0123456789._+[]")] &&
        find_job_by_name(source->registry, options, &named, err) < 0)
        return -1;
    if (named) {
        free(source->job_id);
        source->job_id = named;
    }
    if ((named || !is_like_id) && look_up(source, options, err) > 0)
        return 1;
    if (options->is_job_bare && !named)
        return error_set(err, "%s", guess_unknown_command(typed).text);
    if (looks_like_launch(typed))
        return error_set(err,
                         "%s. If that is the id of a launch, give -j that of its batch job, or "
                         "name its hosts with -w",
                         err->text);
    return named || is_like_id ? -1
                               : error_set(err,
                                           "%s. No running job of yours has that name; see "
                                           "'ranktop jobs', or name hosts with -w",
                                           err->text);
}

/* --process, --wait and `run` speak of something that runs on this machine. */
static bool looks_for_own_jobs(const struct options *options)
{
    return !options->is_local && (!options->process || options->is_program_bare) &&
           options->command != CMD_RUN && options->wait_ms < 0;
}

/* On a login node. */
static int choose_own_job(struct source *source, const struct options *options, struct error *err)
{
    const struct job_list *jobs = &source->own_jobs;
    find_own_jobs(source->registry, &source->own_jobs);
    if (jobs->count == 1) {
        source->job_id = alloc_string(jobs->items->id);
    } else if (jobs->count && options->offers_jobs) {
        source->is_declined = !find_job_by_asking(jobs, options, &source->job_id);
    } else if (jobs->count && options->command == CMD_CHECK && !options->has_expectation) {
        source->is_declined = true;
    } else if (jobs->count) {
        document_print(output_page_on(stderr, FORMAT_TEXT, options), SECTIONS(&batch_jobs_section),
                       &(struct subject){ .batch_jobs = jobs });
        return error_set(err, "you have %zu running jobs: choose one, as with -j %s", jobs->count,
                         jobs->items->id);
    }
    return 0;
}

/* `check` gives a verdict on a job that does not run, and the other commands say why they cannot.
 */
static int explain_missing_job(struct source *source, const struct options *options,
                               struct error *err)
{
    struct job_record record;
    if (!job_record_ask(&record, source->registry, options->scheduler, options->batch_job,
                        (int)options->timeout_ms) ||
        record.known.state == RANKTOP_JOB_RUNNING)
        return -1;
    AUTO_FREE char *text = job_record_text(&record);
    if (options->command != CMD_CHECK || options->has_expectation)
        return error_set(err, "%s: %s", record.scheduler, text);
    source->record = memcpy(alloc_zeroed(1, sizeof record), &record, sizeof record);
    source->is_declined = true;
    return 0;
}

static int ask_schedulers(struct source *source, const struct options *options, struct error *err)
{
    struct session_info *info = &source->info;
    const int found = options->batch_job  ? find_named_job(source, options, err)
                      : options->is_local ? 0
                                          : look_up(source, options, err);
    if (found < 0 && options->batch_job)
        return explain_missing_job(source, options, err);
    if (found)
        return found;
    if (looks_for_own_jobs(options) && choose_own_job(source, options, err) < 0)
        return -1;
    if (source->job_id)
        return look_up(source, options, err);
    source->is_local = true;
    return hostlist_add(&info->hosts, source_own_name().text, NULL, 1, err) < 0
               ? hostlist_add(&info->hosts, "localhost", NULL, 1, err)
               : 0;
}

/* As a probe on this machine works it out. */
static char *own_identity(void)
{
    char boot[sizeof "00000000-0000-0000-0000-000000000000"] = "";
    struct stat space = { 0 };
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (file && !fgets(boot, sizeof boot, file))
        *boot = '\0';
    if (file)
        fclose(file);
    stat("/proc/self/ns/pid", &space);
    return alloc_printf("%s.%lu", boot, (unsigned long)space.st_ino);
}

static int find_hosts(struct source *source, const struct options *options, struct error *err)
{
    source->info.command = options->watched;
    source->info.command.node = options->watched.pid ? own_identity() : NULL;
    source->info.knows_runtimes = source->info.knows_limits = true;
    source->info.samples = !options->no_sampling;
    source->info.interval_ms = (int)options->interval_ms;
    for (size_t i = 0; i < options->source_count; i++)
        if ((options->sources[i].letter == 'f' ? hostfile_read : hostfile_parse_list)(
                &source->info.hosts, options->sources[i].text, err) < 0)
            return -1;
    if (options->partition) {
        const struct ranktop_plugin *plugin =
            allocation_partition(source->registry, options->partition, (int)options->timeout_ms,
                                 &source->info.hosts, err);
        source->info.scheduler = alloc_string(plugin ? plugin->name : NULL);
        return plugin ? 0 : -1;
    }
    return options->source_count ? 0 : ask_schedulers(source, options, err);
}

int source_open(struct source *source, const struct options *options)
{
    struct error err;
    *source = (struct source){ .registry = plugins_load() };
    const int result = options->replay || options->command == CMD_DEMO
                           ? open_replay(source, options, &err)
                           : find_hosts(source, options, &err);
    if (!source->replay)
        source->info.start = clock_wall_ms();
    if (result < 0)
        return complain("%s", err.text);
    return source->is_declined ? STATUS_CONTINUE : STATUS_FINE;
}

void source_clear(struct source *source)
{
    replay_close(source->replay);
    free(source->job_id);
    free(source->record);
    job_list_clear(&source->own_jobs);
    session_info_clear(&source->info);
    registry_destroy(source->registry);
}
