/* Values as JSON, and a page's table as an object on each line. */
#include "page/json.h"

#include <math.h>

#include "util/alloc.h"

/* jansson takes only UTF-8, which a path or a plugin's text need not be. */
json_t *data_text(const char *string)
{
    AUTO_FREE char *copy = alloc_string(string);
    return copy ? json_string(text_clean(copy)) : json_null();
}

json_t *data_count(int64_t value)
{
    return value < 0 ? json_null() : json_integer(value);
}

json_t *data_real(double value)
{
    return isfinite(value) ? json_real(round(value * 100) / 100) : json_null();
}

json_t *data_figure(enum figure_unit unit, double value)
{
    if (!isfinite(value))
        return json_null();
    if (unit == UNIT_PERCENT)
        return json_real(round(value * 10) / 10);
    return json_integer((json_int_t)round(fmin(value, 9e18)));
}

json_t *data_if_above_zero(double value)
{
    return data_figure(UNIT_NUMBER, value > 0 ? value : NAN);
}

json_t *data_seconds(int64_t ms)
{
    return json_real((double)ms / 1000);
}

json_t *data_cpus(hwloc_const_bitmap_t cpus)
{
    AUTO_FREE char *list = cpus ? cpus_text(cpus) : NULL;
    return data_text(list);
}

json_t *data_nodes(const struct cluster *cluster, const struct index_list *nodes)
{
    json_t *names = json_array();
    for (size_t i = 0; i < nodes->count; i++)
        json_array_append_new(names, data_text(cluster->nodes[nodes->items[i]].name));
    return names;
}

/* The shares are rounded so that their sum is 100. */
json_t *data_shares(const struct shares *shares)
{
    if (!shares_are_known(shares))
        return json_null();
    const double own = round(10.0 * shares->percent[CODE_OWN]);
    const double with_mpi = round(10.0 * (shares->percent[CODE_OWN] + shares->percent[CODE_MPI]));
    return json_pack("{sf sf sf}", "own", own / 10, "mpi", (with_mpi - own) / 10, "openmp",
                     (1000 - with_mpi) / 10);
}

/* So are the parts of an account. */
json_t *data_account(const struct account *account)
{
    if (account_total(account) <= 0)
        return json_null();
    json_t *object = json_object();
    double sum = 0;
    for (enum account_part part = 0; part < ACCOUNT_PARTS; part++) {
        const double percent = account_percent(account, part), before = round(10 * sum);
        sum += isnan(percent) ? 0 : percent;
        json_object_set_new(object, account_part_ids[part],
                            isnan(percent) ? json_null()
                                           : json_real((round(10 * sum) - before) / 10));
    }
    return object;
}

json_t *data_policies(policy_set policies)
{
    json_t *names = json_array();
    for (enum policy policy = 0; policy < POLICY_COUNT; policy++)
        if (policies >> policy & 1)
            json_array_append_new(names, json_string(policy_names[policy]));
    return names;
}

json_t *data_remedy(const struct remedy *remedy)
{
    if (!remedy_is_change(remedy))
        return json_null();
    json_t *variables = json_object();
    for (size_t i = 0; i < remedy->variable_count; i++)
        json_object_set_new(variables, remedy->variables[i].name,
                            data_text(remedy->variables[i].value));
    return json_pack("{so so}", "flags", data_text(remedy->flags), "variables", variables);
}

json_t *data_batch_job(const char *id, const struct batch_details *details, int64_t now)
{
    if (!id)
        return json_null();
    return json_pack("{so so so so so}", "id", data_text(id), "name", data_text(details->name),
                     "user", data_text(details->user), "elapsed",
                     data_count(details->has_elapsed ? details->elapsed + now / 1000 : -1), "limit",
                     data_count(details->limit ? details->limit : -1));
}

json_t *data_arch(const struct node *node)
{
    if (!node_has_data(node))
        return json_null();
    const struct cpuinfo *cpu = node->machine.topo->cpu;
    const struct system_info *system = &node->machine.system;
    json_t *flags = cpu->flag_count ? json_array() : json_null();
    for (size_t i = 0; i < cpu->flag_count; i++)
        json_array_append_new(flags, data_text(cpu->flags[i]));
    return json_pack("{so so so so so so so so so so so}", "machine", data_text(cpu->machine),
                     "model", data_text(cpu->model), "microarch", data_text(cpu->microarch),
                     "level", data_text(cpu->isa_version), "flags", flags, "platform",
                     data_text(system->platform), "vendor", data_text(system->vendor), "kernel",
                     data_text(system->kernel), "os", data_text(system->os), "glibc",
                     data_text(system->glibc), "rdma", data_text(system->rdma));
}

json_t *data_finding(const struct cluster *cluster, const struct finding *finding)
{
    AUTO_FREE char *ranks = finding->ranks.count ? number_list_text(&finding->ranks) : NULL;
    json_t *object =
        json_pack("{ss ss so so so so so so so}", "id", finding->id, "severity",
                  severity_names[finding->severity], "job", data_text(finding->job_id), "nodes",
                  data_nodes(cluster, &finding->nodes), "ranks", data_text(ranks), "cpus",
                  data_cpus(hwloc_bitmap_iszero(finding->cpus) ? NULL : finding->cpus), "value",
                  data_real(finding->value), "message", data_text(finding->message), "fix",
                  data_text(finding->fix));
    json_object_set_new(object, "cost", data_figure(UNIT_PERCENT, finding->cost.percent));
    json_object_set_new(object, "remedy", data_remedy(&finding->remedy));
    return object;
}

json_t *data_add_figures(json_t *object, enum figure_scope scope, struct figure_target target,
                         bool is_plan)
{
    EACH_FIGURE (figure, scope, IN_DOCUMENT)
        json_object_set_new(
            object, figure->id,
            data_figure(figure->unit, is_plan ? NAN : figure_value(figure, target)));
    return object;
}

void data_print(FILE *out, json_t *document)
{
    json_dumpf(document, out, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    fputc('\n', out);
    json_decref(document);
}
static void print_row(struct page *page, const struct value *values)
{
    json_t *object = json_object();
    for (size_t i = 0; i < page->column_count; i++)
        json_object_set_new(object, page->columns[i].id,
                            values[i].text ? data_text(values[i].text)
                                           : data_figure(values[i].unit, values[i].number));
    json_dumpf(object, page->out, JSON_COMPACT | JSON_REAL_PRECISION(12));
    fputc('\n', page->out);
    json_decref(object);
}

const struct renderer json_renderer = { .row = print_row };
