/* Sections: the findings, and whether the placement is as expected. */

#include "sections/section.h"

#include "sections/brief.h"
#include "util/alloc.h"
#include <string.h>

static json_t *data(const struct subject *subject)
{
    const struct findings *findings = &subject->analysis->engine.findings;
    json_t *list = json_array();
    EACH_FINDING (finding, findings)
        json_array_append_new(list, data_finding(subject->analysis->cluster, finding));
    return json_pack("{so}", "findings", list);
}

void findings_show(struct page *page, const struct findings *findings, size_t most)
{
    enum { MOST_IDS = 4 };
    AUTO_FREE struct notice *notices = alloc_zeroed(findings->count, sizeof *notices);
    for (size_t i = 0; i < findings->count; i++)
        notices[i] = (struct notice){ findings->items[i], .when = "" };
    const size_t shown = page_notices(page, notices, findings->count, most);
    AUTO_CLEAR(buffer_clear) struct buffer ids = { 0 };
    for (size_t i = shown; i < findings->count && i < shown + MOST_IDS; i++)
        if (!ids.len || !strstr(ids.data, notices[i].finding->id))
            buffer_append(&ids, ", ", "%s", notices[i].finding->id);
    if (ids.len)
        page_line(page, 0, "%zu more%s: %s%s", findings->count - shown,
                  page->format == FORMAT_TEXT ? ", in full with --html" : "", ids.data,
                  findings->count > shown + MOST_IDS ? ", ..." : "");
}

static void show(struct page *page, const struct subject *subject)
{
    enum { MOST_FIXES_IN_HTML = 40 };
    const struct findings *findings = &subject->analysis->engine.findings;
    page_gap(page);
    findings_show(page, findings, page->format == FORMAT_HTML ? MOST_FIXES_IN_HTML : SIZE_MAX);
    if (findings->count)
        page_gap(page);
}

static struct label expectation_name(struct expectation expected)
{
    if (expected.level == LEVEL_NONE)
        return text_label("%s", policy_names[expected.policy]);
    return text_label("%s:%s", policy_names[expected.policy], level_names[expected.level].id);
}

static char *failure_line(const struct finding *failure)
{
    return alloc_printf("%s%s%s", failure->message, *failure->fix ? "; " : "", failure->fix);
}

static json_t *expectation_data(const struct subject *subject)
{
    const struct expectation *expected = subject->analysis->settings.checks.expectation;
    const struct findings *failures = &subject->analysis->engine.failures;
    if (!expected)
        return NULL;
    json_t *lines = json_array();
    EACH_FINDING (finding, failures) {
        AUTO_FREE char *line = failure_line(finding);
        json_array_append_new(lines, data_text(line));
    }
    return json_pack("{s{ss sb so so}}", "expect", "policy", expectation_name(*expected).text,
                     "holds", !failures->count, "failures", lines, "remedy",
                     failures->count ? data_remedy(&failures->items[0]->remedy) : json_null());
}

static void show_expectation(struct page *page, const struct subject *subject)
{
    const struct expectation *expected = subject->analysis->settings.checks.expectation;
    const struct findings *failures = &subject->analysis->engine.failures;
    for (size_t i = 0; expected && i < failures->count; i++) {
        AUTO_FREE char *line = failure_line(failures->items[i]);
        page_sentence(
            page, 0, ROLE_WARNING,
            alloc_printf("FAILED: expected %s, but %s", expectation_name(*expected).text, line));
    }
    if (expected && !failures->count)
        page_line(page, 0, "as expected: %s", expectation_name(*expected).text);
}

const struct section findings_section = { data, show };
const struct section expectation_section = { expectation_data, show_expectation };
