/* Sections: the findings, and whether the placement is as expected. */

#include "sections/section.h"
#include "util/alloc.h"

static json_t *data(const struct subject *subject)
{
    const struct findings *findings = &subject->analysis->engine.findings;
    json_t *list = json_array();
    EACH_FINDING (finding, findings)
        json_array_append_new(list, data_finding(subject->analysis->cluster, finding));
    return json_pack("{so}", "findings", list);
}

static void show(struct page *page, const struct subject *subject)
{
    const struct findings *findings = &subject->analysis->engine.findings;
    EACH_FINDING (finding, findings)
        page_notice(page, (struct notice){ finding, .when = "" });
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
        page_line(page, 0, "FAILED: expected %s, but %s", expectation_name(*expected).text, line);
    }
    if (expected && !failures->count)
        page_line(page, 0, "as expected: %s", expectation_name(*expected).text);
}

const struct section findings_section = { data, show };
const struct section expectation_section = { expectation_data, show_expectation };
