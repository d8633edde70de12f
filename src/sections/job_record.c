/* Section: the verdict on a job that does not run, from what its scheduler knows. */
#include "model/ending.h"
#include "sections/section.h"
#include "util/alloc.h"

static enum verdict_state job_record_state(const struct job_record *record)
{
    return record->known.state >= RANKTOP_JOB_FAILED ? STATE_FAILED : STATE_UNKNOWN;
}

/* A shell's status of 128 + N stands for a signal too. */
static int signal_of(const struct ranktop_job_record *known)
{
    return known->signal ? known->signal
                         : command_end_signal(&(struct command_end){
                               .has_status = known->has_exit, .status = known->exit_code << 8 });
}

static struct job_verdict verdict_on(const struct job_record *record)
{
    const struct ranktop_job_record *known = &record->known;
    AUTO_FREE char *text = job_record_text(record);
    struct label more = { "" };
    if (known->state == RANKTOP_JOB_COMPLETED)
        more = text_label(known->has_exit
                              ? " The scheduler saw no failure. How it spent its time was not seen."
                              : " The scheduler does not tell how it ended.");
    else if (known->state == RANKTOP_JOB_FAILED && known->signal)
        more = text_label(" It was ended by %s.", signal_name(known->signal).text);
    else if (known->state == RANKTOP_JOB_FAILED && known->has_exit)
        more = text_label(signal_of(known) ? " Its exit code %d stands for %s."
                                           : " Its exit code was %d.",
                          known->exit_code, signal_name(signal_of(known)).text);
    return (struct job_verdict){ job_record_state(record),
                                 .message = alloc_printf("%s%s", text, more.text) };
}

static json_t *data(const struct subject *subject)
{
    static const char *const names[] = { "running",   "pending",      "held",         "ending",
                                         "completed", "failed",       "time-limit",   "cancelled",
                                         "preempted", "node-failure", "out-of-memory" };
    const struct ranktop_job_record *known = &subject->job_record->known;
    AUTO_CLEAR(verdict_clear) struct job_verdict verdict = verdict_on(subject->job_record);
    const int signal = known->has_exit ? signal_of(known) : 0;
    json_t *job =
        json_pack("{so so so so so ss so so so so so}", "id", data_text(known->id), "name",
                  data_text(*known->details.name ? known->details.name : NULL), "user",
                  data_text(*known->details.user ? known->details.user : NULL), "elapsed",
                  data_count(known->details.has_elapsed ? known->details.elapsed : -1), "limit",
                  data_if_above_zero((double)known->details.limit), "state", names[known->state],
                  "reason", data_text(*known->reason ? known->reason : NULL), "exit_code",
                  data_count(known->has_exit ? known->exit_code : -1), "signal",
                  data_text(signal ? signal_name(signal).text : NULL), "memory_peak",
                  data_if_above_zero(1024.0 * (double)known->peak_memory), "memory_limit",
                  data_if_above_zero(1024.0 * (double)known->memory_limit));
    return json_pack("{s{ss so sn s[]} sn so s[] s[] s[]}", "verdict", "state",
                     verdict_state_names[verdict.state], "message", data_text(verdict.message),
                     "finding", "not_checked", "account", "batch_job", job, "nodes", "jobs",
                     "findings");
}

static const char *advice_for(enum ranktop_job_state state)
{
    switch (state) {
    case RANKTOP_JOB_PENDING:
    case RANKTOP_JOB_ENDING:
        return "Check again later.";
    case RANKTOP_JOB_HELD:
        return "Whoever has held it can release it, with scontrol release or qrls.";
    case RANKTOP_JOB_OUT_OF_MEMORY:
        return "Ask for more memory. With 'ranktop run --' before the command, the next run tells "
               "what it needs.";
    default:
        return "With 'ranktop run --' before the command in the job script, the next run tells how "
               "it ended and where its time went.";
    }
}

static void show(struct page *page, const struct subject *subject)
{
    const struct job_record *record = subject->job_record;
    const struct ranktop_job_record *known = &record->known;
    AUTO_CLEAR(verdict_clear) struct job_verdict verdict = verdict_on(record);
    page_verdict(page, "", &verdict, &(struct account){ 0 });
    page_line(page, 2, "%s says: %s%s%s", record->scheduler, known->word,
              *known->reason ? ", " : "", known->reason);
    if (known->has_exit && known->signal)
        page_line(page, 2, "signal: %s", signal_name(known->signal).text);
    else if (known->has_exit && (known->exit_code || known->state == RANKTOP_JOB_COMPLETED))
        page_line(page, 2, "exit code: %d", known->exit_code);
    if (known->details.has_elapsed)
        page_line(page, 2, "time: %s%s%s", text_duration((double)known->details.elapsed).text,
                  known->details.limit ? " of " : "",
                  known->details.limit ? text_duration((double)known->details.limit).text : "");
    if (known->state > RANKTOP_JOB_ENDING)
        page_line(
            page, 2, "memory: %s%s%s",
            known->peak_memory > 0 ? text_label("the scheduler saw at most %s",
                                                text_bytes((uint64_t)known->peak_memory << 10).text)
                                         .text
                                   : "the scheduler kept no figure",
            known->memory_limit > 0 ? "; the job had " : "",
            known->memory_limit > 0 ? text_bytes((uint64_t)known->memory_limit << 10).text : "");
    page_line(page, 2, "next: %s", advice_for(known->state));
}

const struct section job_record_section = { data, show };
