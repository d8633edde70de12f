/* Sections: the verdict and the account, of the present and of a whole run. */
#include "checks/table.h"
#include "sections/section.h"

static json_t *data_of(const struct job_verdict *verdict, const struct account *account,
                       const struct cluster *cluster, const struct check_settings *settings)
{
    json_t *not_checked = json_array();
    for (const struct check *const *check = checks; *check; check++) {
        const char *reason = verdict_not_checked(cluster, settings, *check);
        if (reason)
            json_array_append_new(not_checked,
                                  json_pack("{ss ss}", "id", (*check)->id, "reason", reason));
    }
    return json_pack("{s{ss so ss? so} so}", "verdict", "state",
                     verdict_state_names[verdict->state], "message", data_text(verdict->message),
                     "finding", verdict->finding, "not_checked", not_checked, "account",
                     data_account(account));
}

static json_t *data(const struct subject *subject)
{
    const struct analysis *analysis = subject->analysis;
    return data_of(&analysis->verdict, &analysis->accounts.whole, analysis->cluster,
                   &analysis->settings.checks);
}

static void show(struct page *page, const struct subject *subject)
{
    page_verdict(page, "", &subject->analysis->verdict, &subject->analysis->accounts.whole);
}

static json_t *run_data(const struct subject *subject)
{
    const struct summary *summary = subject->runs->summary;
    return data_of(&summary->verdict, &summary->account, subject->runs->cluster,
                   &(struct check_settings){ 0 });
}

/* The summary of `run` stands among the command's own output. */
static void show_run(struct page *page, const struct subject *subject)
{
    page_verdict(page, subject->runs->name ? "" : "ranktop: ", &subject->runs->summary->verdict,
                 &subject->runs->summary->account);
}

const struct section verdict_section = { data, show };
const struct section run_verdict_section = { run_data, show_run };
