/* What is being watched. */
#include "hosts/session_info.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "util/alloc.h"
#include "util/buffer.h"

struct label command_info_mark(const struct command_info *command)
{
    return text_label("%d.%lld", command->wrapper, (long long)command->start);
}

bool session_info_is_slurm(const struct session_info *info)
{
    return info->scheduler && strcmp(info->scheduler, "slurm") == 0;
}

long session_info_elapsed(const struct session_info *info, int64_t now)
{
    return info->details.has_elapsed ? info->details.elapsed + (long)(now / 1000) : -1;
}

char *session_info_job_text(const struct session_info *info, int64_t now)
{
    const struct batch_details *details = &info->details;
    struct buffer text = { 0 };
    if (!info->batch_job)
        return NULL;
    buffer_printf(&text, "job %s", info->batch_job);
    if (details->name)
        buffer_printf(&text, " (%s)", details->name);
    if (details->user)
        buffer_printf(&text, " of %s", details->user);
    if (details->has_elapsed)
        buffer_printf(&text, ", %s", text_duration((double)session_info_elapsed(info, now)).text);
    if (details->limit)
        buffer_printf(&text, "%s %s", details->has_elapsed ? " of" : ", limit",
                      text_duration((double)details->limit).text);
    return buffer_take(&text);
}

struct label session_info_date(const struct session_info *info, int64_t now)
{
    const time_t seconds = (info->start + now) / 1000;
    struct label date = { "" };
    struct tm parts;
    if (gmtime_r(&seconds, &parts))
        strftime(date.text, sizeof date.text, "%FT%TZ", &parts);
    return date;
}

char *session_info_heading(const struct session_info *info, int64_t now)
{
    AUTO_FREE char *job = session_info_job_text(info, now);
    return alloc_printf("%s%smeasured %s", job ? job : "", job ? "; " : "",
                        session_info_date(info, now).text);
}

void batch_details_clear(struct batch_details *details)
{
    free(details->name);
    free(details->user);
}

void session_info_clear(struct session_info *info)
{
    hostlist_clear(&info->hosts);
    free(info->front_end);
    free(info->scheduler);
    free(info->batch_job);
    free(info->batch_job_cgroup);
    free(info->process);
    free(info->label);
    batch_details_clear(&info->details);
    free(info->command.node);
    *info = (struct session_info){ 0 };
}
