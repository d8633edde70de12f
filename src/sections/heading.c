/* Sections: what was measured, and when. */
#include "sections/section.h"

static json_t *data(const struct subject *subject)
{
    const struct cluster *cluster = subject->analysis->cluster;
    const struct session_info *info = cluster->info;
    return json_pack("{ss? so}", "time",
                     subject->plan ? NULL : session_info_date(info, cluster->now).text, "batch_job",
                     data_batch_job(info->batch_job, &info->details, cluster->now));
}

static void show(struct page *page, const struct subject *subject)
{
    const struct cluster *cluster = subject->analysis->cluster;
    page_sentence(page, 0, ROLE_TEXT, session_info_heading(cluster->info, cluster->now));
}

static void show_batch_job(struct page *page, const struct subject *subject)
{
    if (subject->analysis->cluster->info->batch_job)
        show(page, subject);
}

static void show_label(struct page *page, const struct subject *subject)
{
    const char *label = subject->analysis->cluster->info->label;
    if (label)
        page_line(page, 0, "%s", label);
}

const struct section heading_section = { data, show };
const struct section batch_job_section = { .show = show_batch_job };
const struct section label_section = { .show = show_label };
