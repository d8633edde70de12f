/* Section: what to request for the next run, and what is withheld and why. */
#include <string.h>

#include "sections/section.h"
#include "summary/next_request.h"
#include "util/alloc.h"

static json_t *data(const struct subject *subject)
{
    const struct summary *summary = subject->runs->summary;
    const struct cluster *cluster = subject->runs->cluster;
    static const char *const names[RESOURCE_COUNT] = { "cores", "memory", "seconds" };
    const struct next_request next = next_request_of(summary, cluster);
    json_t *request =
        json_pack("{so so sb}", "nodes", data_if_above_zero((double)next.nodes), "hardware_threads",
                  data_if_above_zero((double)next.hardware_threads), "needs_more_memory",
                  next.needs_more_memory);
    json_t *withheld = json_object();
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        json_object_set_new(request, names[resource], data_if_above_zero(next.amounts[resource]));
        if (*next.withheld[resource].text)
            json_object_set_new(withheld, names[resource], data_text(next.withheld[resource].text));
    }
    return json_pack("{so so}", "request", request, "withheld", withheld);
}

static void show_withheld(struct page *page, const struct next_request *request)
{
    static const char *const names[RESOURCE_COUNT] = { "cores", "memory", "time" };
    const bool asks_nothing =
        !request->amounts[CORES] && !request->amounts[MEMORY] && !request->amounts[SECONDS];
    const char *first = request->withheld[CORES].text;
    if (asks_nothing && strcmp(first, request->withheld[MEMORY].text) == 0) {
        page_line(page, 2, "no advice for the next run, since %s", first);
        return;
    }
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (*request->withheld[resource].text &&
            (resource == MEMORY || !request->needs_more_memory))
            page_line(page, 2, "no advice on %s, since %s", names[resource],
                      request->withheld[resource].text);
}

static struct label cores_text(const struct next_request *request, const struct cluster *cluster)
{
    const size_t cores = (size_t)request->amounts[CORES];
    return text_label(
        "%s%s%s%s", request->keeps_cores ? "the same " : "", text_count(cores, "core").text,
        request->hardware_threads > (long)cores
            ? text_label(" (%ld hardware threads)", request->hardware_threads).text
            : "",
        cluster->count > 1
            ? text_label(" on %s", text_count((size_t)request->nodes, "node").text).text
            : "");
}

static void print_amounts(struct buffer *out, const struct next_request *request,
                          const struct cluster *cluster)
{
    struct label parts[RESOURCE_COUNT];
    size_t count = 0;
    if (request->amounts[CORES])
        parts[count++] = cores_text(request, cluster);
    if (request->amounts[MEMORY])
        parts[count++] =
            text_label("%s%s of memory%s", request->needs_more_memory ? "more than " : "",
                       text_bytes((uint64_t)request->amounts[MEMORY]).text,
                       cluster->count > 1 ? " per node" : "");
    if (request->amounts[SECONDS])
        parts[count++] = text_count((size_t)request->amounts[SECONDS] / 60, "minute");
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, "%s%s", !i ? "" : i + 1 < count ? ", " : " and ", parts[i].text);
}

/* Slurm refuses --mem where it does not give out memory. A time that the job had already used up
 * when the command ended is not offered for pasting. */
static void print_slurm_flags(struct buffer *out, const struct next_request *request,
                              const struct summary *summary, const struct cluster *cluster)
{
    const struct session_info *info = cluster->info;
    AUTO_CLEAR(buffer_clear) struct buffer flags = { 0 };
    if (request->amounts[MEMORY] && !request->needs_more_memory &&
        (info->batch_job_memory || !summary->memory.fullest.is_of_node))
        buffer_printf(&flags, "--mem=%.0fM", request->amounts[MEMORY] / (1 << 20));
    if (request->amounts[SECONDS] >
        (double)info->details.elapsed + summary_run_seconds(summary, cluster)) {
        buffer_append(&flags, " ", "--time=%.0f", request->amounts[SECONDS] / 60);
    }
    if (flags.len && session_info_is_slurm(info))
        buffer_printf(out, " (%s)", flags.data);
}
static void show(struct page *page, const struct subject *subject)
{
    const struct summary *summary = subject->runs->summary;
    const struct cluster *cluster = subject->runs->cluster;
    const struct next_request next = next_request_of(summary, cluster), *request = &next;
    struct buffer line = { 0 }, *out = &line;
    enum { NOTABLE_SECONDS = 30 };
    const struct session_info *info = cluster->info;
    const bool is_part_of_script =
        info->batch_job && info->command.node && !request->needs_more_memory;
    show_withheld(page, request);
    if (!request->amounts[CORES] && !request->amounts[MEMORY] && !request->amounts[SECONDS])
        return;
    buffer_printf(out, "next time, %srequest ",
                  request->comes_after_fix && request->amounts[CORES] ? "follow the fix, and "
                                                                      : "");
    print_amounts(out, request, cluster);
    print_slurm_flags(out, request, summary, cluster);
    if (is_part_of_script)
        buffer_printf(out, " for this command only; add what the rest of the job script needs");
    if (is_part_of_script && info->details.elapsed >= NOTABLE_SECONDS)
        buffer_printf(out, ", which took %s before it",
                      text_duration((double)info->details.elapsed).text);
    page_sentence(page, 2, ROLE_TEXT, buffer_take(out));
}

const struct section request_section = { data, show };
