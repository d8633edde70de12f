/* Checks each job in a process of its own, so that none holds up the others. */
#include "cli/check_jobs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/check_watch.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "sections/document.h"
#include "sections/job_result.h"
#include "util/alloc.h"

enum { MOST_AT_ONCE = 64 };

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

static void check_in_child(struct job_result *result, const struct options *given, const char *id)
{
    struct options options = *given;
    struct session session;
    options.user = options.partition = NULL;
    options.batch_job = id;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(memfd_create("errors", MFD_CLOEXEC), STDERR_FILENO);
    const int status = check_watch(&session, &options, true);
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

static void check_all(struct job_result *results, const struct job_list *jobs,
                      const struct options *options)
{
    struct progress progress = { .what = "checking the jobs" };
    fflush(NULL);
    for (size_t started = 0, running = 0; started < jobs->count || running;) {
        if (started < jobs->count && running < MOST_AT_ONCE) {
            results[started] = (struct job_result){ &jobs->items[started], STATE_UNKNOWN,
                                                    .message = "The job could not be checked." };
            const pid_t pid = fork();
            if (!pid)
                check_in_child(&results[started], options, jobs->items[started].id);
            running += pid > 0;
            started++;
        } else {
            progress_show(&progress, (double)(started - running) / (double)jobs->count);
            running = wait(NULL) < 0 ? 0 : running - 1;
        }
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
    const size_t size = (jobs->count + 1) * sizeof(struct job_result);
    struct job_result *results =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (results == MAP_FAILED)
        return complain("cannot check the jobs: %m");
    check_all(results, jobs, options);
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
