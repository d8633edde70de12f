/* Puts sections together. */
#include "sections/document.h"

#include "util/alloc.h"

static const struct section *const analysis_sections[] = { &heading_section, &nodes_section,
                                                           &jobs_section, &findings_section, NULL };

const struct section *const summary_sections[] = { &run_verdict_section,
                                                   &ending_section,
                                                   &run_findings_section,
                                                   &request_section,
                                                   &phases_section,
                                                   &brief_profile_section,
                                                   &run_heading_section,
                                                   &run_use_section,
                                                   &run_graphs_section,
                                                   &run_trees_section,
                                                   &not_checked_section,
                                                   &versions_section,
                                                   NULL };

const struct section *const attachment_sections[] = { &verdict_section,
                                                      &label_section,
                                                      &heading_section,
                                                      &expectation_section,
                                                      &findings_section,
                                                      &rank_groups_section,
                                                      &nodes_section,
                                                      &history_section,
                                                      &stacks_section,
                                                      &classes_section,
                                                      &not_checked_section,
                                                      &versions_section,
                                                      NULL };

static bool is_of_every_analysis(const struct section *section)
{
    const struct section *const *listed = analysis_sections;
    while (*listed && *listed != section)
        listed++;
    return *listed;
}

static void add_data(json_t *document, const struct section *section, const struct subject *subject)
{
    json_t *members = section->data ? section->data(subject) : NULL;
    json_object_update(document, members);
    json_decref(members);
}

json_t *document_data(const struct section *const *sections, const struct subject *subject)
{
    json_t *document = alloc_check(json_pack("{si}", "format", DOCUMENT_FORMAT));
    for (size_t i = 0; subject->analysis && analysis_sections[i]; i++)
        add_data(document, analysis_sections[i], subject);
    for (; *sections; sections++)
        if (!is_of_every_analysis(*sections))
            add_data(document, *sections, subject);
    return document;
}

void document_print(struct page page, const struct section *const *sections,
                    const struct subject *subject)
{
    if (page.format == FORMAT_JSON)
        data_print(page.out, document_data(sections, subject));
    for (; page.format != FORMAT_JSON && *sections; sections++)
        if ((*sections)->show)
            (*sections)->show(&page, subject);
    page_finish(&page);
}
