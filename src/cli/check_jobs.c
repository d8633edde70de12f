/* Checks each job in a process of its own, so that none holds up the others. */
#include "cli/check_jobs.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/check_watch.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "collect/shared_topologies.h"
#include "sections/document.h"
#include "sections/job_result.h"
#include "transport/srun/site.h"
#include "transport/ssh/login.h"
#include "util/alloc.h"

/* Starting a job's probes is what loads this machine and the scheduler. Watching is mostly waiting,
 * but takes a few tasks here: a process of ours, and srun with its threads. */
enum { MOST_STARTING = 64, MOST_AT_ONCE = 256, TASKS_PER_JOB = 16, POLL_MS = 10 };

/* Shared with the child. */
struct job_check {
    pid_t pid; /* 0 unless it runs */
    atomic_bool has_started;
};

static void give_verdict(struct job_result *result, const struct analysis *analysis)
{
    const struct account *whole = &analysis->accounts.whole;
    const struct job_verdict *verdict = &analysis->verdict;
    result->state = verdict->state;
    result->account = *whole;
    result->lost_cores =
        account_total(whole) - (verdict->state <= STATE_HUNG
                                    ? 0
                                    : whole->parts[ACCOUNT_WORK] + whole->parts[ACCOUNT_RUNNING]);
    result->finding = verdict->finding;
    snprintf(result->message, sizeof result->message, "%s", verdict->message);
    for (size_t i = 0; checks[i]; i++)
        result->not_checked[i] =
            verdict_not_checked(analysis->cluster, &analysis->settings.checks, checks[i]);
}

/* What the child has said on standard error tells why a verdict is unknown. */
static void add_complaint(struct job_result *result)
{
    char said[sizeof result->message / 2] = "";
    const size_t length = strlen(result->message);
    if (pread(STDERR_FILENO, said, sizeof said - 1, 0) <= 0)
        return;
    said[strcspn(said, "\n")] = '\0';
    snprintf(result->message + length, sizeof result->message - length, " (%s)",
             said + (text_starts(said, "ranktop: ") ? strlen("ranktop: ") : 0));
}

static void check_in_child(struct job_result *result, atomic_bool *has_started,
                           const struct options *given)
{
    struct options options = *given;
    struct session session;
    options.user = options.partition = NULL;
    options.batch_job = result->job->id;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(memfd_create("errors", MFD_CLOEXEC), STDERR_FILENO);
    const int status = check_watch(&session, &options, has_started);
    if (status == STATUS_FINE) {
        give_verdict(result, session.analysis);
        session_report_unread(&session);
    }
    if (session.source.record) {
        AUTO_FREE char *text = job_record_text(session.source.record);
        snprintf(result->message, sizeof result->message, "%s", text);
    }
    if (result->state == STATE_UNKNOWN)
        add_complaint(result);
    _exit(session_close(&session, status));
}

static size_t most_at_once(void)
{
    struct rlimit tasks = { 0 };
    getrlimit(RLIMIT_NPROC, &tasks);
    return MAX(MOST_STARTING, MIN(tasks.rlim_cur / TASKS_PER_JOB, MOST_AT_ONCE));
}

/* Takes in the children that have ended. Returns how many others there are. */
static size_t count_running(struct job_check *children, size_t count, size_t *starting)
{
    size_t running = *starting = 0;
    for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG));) {
        for (size_t i = 0; i < count; i++)
            children[i].pid = pid < 0 || children[i].pid == pid ? 0 : children[i].pid;
        if (pid < 0)
            break;
    }
    EACH_ITEM (struct job_check, child, children, count) {
        running += child->pid > 0;
        *starting += child->pid > 0 && !child->has_started;
    }
    return running;
}

static void check_all(struct job_result *results, struct job_check *children,
                      const struct job_list *jobs, const struct options *options)
{
    const size_t most = most_at_once();
    struct options of_child = *options;
    of_child.scheduler = jobs->scheduler;
    struct progress progress = { .what = "checking the jobs" };
    if (jobs->count > 1 && job_list_is_of_slurm(jobs) &&
        (options->transport == METHOD_AUTO || options->transport == METHOD_SRUN))
        slurm_site((int)options->timeout_ms);
    if (jobs->count > 1 && options->transport != METHOD_SRUN)
        login_prepare();
    fflush(NULL);
    for (size_t next = 0, running, starting;
         (running = count_running(children, next, &starting)) || next < jobs->count;) {
        if (next == jobs->count || running >= most || starting >= MOST_STARTING) {
            progress_show(&progress, (double)(next - running) / (double)jobs->count);
            poll(NULL, 0, POLL_MS);
            continue;
        }
        results[next] = (struct job_result){ &jobs->items[next], STATE_UNKNOWN,
                                             .message = "The job could not be checked." };
        shared_topologies_load();
        const pid_t pid = fork();
        if (!pid)
            check_in_child(&results[next], &children[next].has_started, &of_child);
        children[next++].pid = pid;
    }
    progress_end(&progress);
}

/* Jobs with a warning, then those that are unknown, then the rest; each by the cores that it loses.
 */
static int worst_first(const void *left, const void *right)
{
    const struct job_result *a = left, *b = right;
    const int order = COMPARE(COMPARE(a->state, STATE_UNKNOWN), COMPARE(b->state, STATE_UNKNOWN));
    return order                            ? order
           : a->lost_cores != b->lost_cores ? COMPARE(b->lost_cores, a->lost_cores)
                                            : COMPARE(a->job, b->job);
}

int check_jobs(const struct job_list *jobs, const struct options *options)
{
    const size_t size = (jobs->count + 1) * (sizeof(struct job_result) + sizeof(struct job_check));
    struct job_result *results =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (results == MAP_FAILED)
        return complain("cannot check the jobs: %m");
    check_all(results, (struct job_check *)&results[jobs->count], jobs, options);
    qsort(results, jobs->count, sizeof *results, worst_first);
    const enum verdict_state worst = jobs->count ? results->state : STATE_UNKNOWN;
    const int status = output_print(options, SECTIONS(&job_verdicts_section),
                                    &(struct subject){ .batch_jobs = jobs, .job_results = results },
                                    worst < STATE_UNKNOWN    ? STATUS_WARNING
                                    : worst == STATE_UNKNOWN ? STATUS_UNREAD
                                                             : STATUS_FINE);
    munmap(results, size);
    return status;
}
