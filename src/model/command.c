/* The command of `run`. */
#include "model/command.h"

#include <inttypes.h>

#include "protocol/event.h"

enum { CLOCK_ERROR_MS = 1000 };

struct label command_end_text(const struct command_end *end)
{
    return text_label("%" PRId64 " %" PRId64 " %" PRId64 "%s", end->ms, end->largest, end->watcher,
                      end->has_status ? text_label(" %d %d", end->status, end->was_told_to_end).text
                                      : "");
}

struct command_end command_end_read(const char *text)
{
    struct command_end end = { .is_known = true };
    int64_t *const numbers[] = { &end.ms, &end.largest, &end.watcher };
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        char *rest;
        *numbers[i] = strtoll(text, &rest, 10);
        if (rest == text || *numbers[i] < 0 || *numbers[i] > MAX_EVENT_TIME)
            return (struct command_end){ 0 };
        text = rest;
    }
    char *rest;
    const long status = strtol(text, &rest, 10);
    end.has_status = rest != text && status >= 0 && status <= UINT16_MAX;
    end.status = end.has_status ? (int)status : 0;
    end.was_told_to_end = strcmp(rest, " 1") == 0;
    return end;
}

bool command_is_on(const struct session_info *info, const struct node *node)
{
    return info->command.node && node->machine.identity &&
           strcmp(info->command.node, node->machine.identity) == 0;
}

bool command_is_above(const struct session_info *info, const struct node *node,
                      const struct process *process)
{
    if (!command_is_on(info, node))
        return false;
    while (process && process->pid != info->command.pid)
        process = process->parent;
    return process;
}

/* Under another `run`, the list has that one's mark too. */
bool command_has_marked(const struct session_info *info, const struct process *process)
{
    const char *list = info->command.wrapper ? process_variable(process, COMMAND_VARIABLE) : NULL;
    return list && strstr(list, command_info_mark(&info->command).text);
}

bool command_owns(const struct session_info *info, const struct node *node,
                  const struct process *process)
{
    return command_has_marked(info, process) || command_is_above(info, node, process);
}

bool command_is_younger(const struct session_info *info, const struct node *node,
                        const struct process *process)
{
    const int64_t age_ms = (node->sample.uptime - process->start) * (1000 / TICKS_PER_SECOND);
    return age_ms > node->sample.time + info->start - info->command.start + CLOCK_ERROR_MS;
}

bool process_is_watched(const struct session_info *info, const struct node *node,
                        const struct process *process)
{
    if (info->command.node)
        return command_owns(info, node, process);
    return !info->batch_job || process->is_of_job;
}
