/* What holds for every check. */
#include "facts/check.h"

const char *const severity_names[] = { "info", "warning" };
const char severity_signs[] = { 'i', '!' };

bool check_is_of_node(const struct check *check)
{
    return check->scope == SCOPE_NODE || check->scope == SCOPE_JOB_ON_NODE;
}

bool check_is_wanted(const struct check *check, const struct check_settings *settings)
{
    switch (check->topic) {
    case ABOUT_RANKS:
        return !settings->for_arch && !(check->is_about_time && settings->expectation);
    case ABOUT_BINARY:
        return settings->binary != NULL;
    case ABOUT_EXPECTATION:
        return settings->expectation != NULL;
    default:
        return true;
    }
}

const char *check_obstacle(const struct check *check, const struct cluster *cluster,
                           const struct node *node)
{
    return check->obstacle ? check->obstacle(cluster, node) : NULL;
}

int check_gravity(const struct check *check, enum severity severity)
{
    return 4 * (severity == SEVERITY_WARNING) + 2 * check->is_urgent +
           (check->topic == ABOUT_RANKS);
}

enum severity check_severity(const struct check *check, const struct check_settings *settings)
{
    return check->warns_in_arch && settings->for_arch ? SEVERITY_WARNING : check->severity;
}

struct job_on_node check_job_on_node(const struct check_input *input, const struct job *job)
{
    const struct node_placement *placement = input->on_node->jobs;
    while (placement->job != job)
        placement++;
    return job_on_node_of(input->cluster, input->node, placement);
}
