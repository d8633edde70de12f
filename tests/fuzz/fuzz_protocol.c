/* Takes what two nodes say through the model and the analysis to the JSON document and the views,
 * and through a checkpoint. A line is a message of the first node or, after a '+', of the second.
 * An empty line ends an interval, and "=" makes the second node another name for the first. */
#include "fuzz_cluster.h"
#include "stacks/unwinder.h"

static void give_topology(struct cluster *cluster, const struct node *node)
{
    if (node->lacks_topo && cluster->topo_count < TOPOLOGIES)
        cluster_add_topo(cluster, node->fingerprint, topology(cluster->topo_count));
}

static void take_line(struct cluster *cluster, struct unwinder *unwinder, size_t index, char *line)
{
    struct node *node = &cluster->nodes[index];
    struct message message;
    struct error err = { "" };
    if (!node->transport || node->error)
        send_event(cluster, EVENT_OPEN, index, "libssh");
    int result = message_parse(&message, line, &err);
    if (result == 0 && message.type == MESSAGE_CODE)
        unwinder_add_code(unwinder, index, &message.code);
    if (result == 0 && message.type == MESSAGE_STACK)
        free(unwinder_name(unwinder, index, &message));
    if (result == 0 && message.type != MESSAGE_FILES)
        result = cluster_apply_message(cluster, node, &message, &err);
    message_clear(&message);
    if (result < 0) {
        assert(*err.text && fuzz_is_clean(err.text));
        send_event(cluster, EVENT_DOWN, index, err.text);
    }
    give_topology(cluster, node);
}

static json_t *state_of(const struct model *model)
{
    json_t *document = document_create(model->analysis, false);
    json_object_del(document, "findings"); /* their words are as of when they were found */
    return document;
}

/* Absurd figures may be refused, but what is loaded must be the same. */
static void try_checkpoint(struct model *original)
{
    struct model copy;
    struct archive archive = { 0 };
    model_start(&copy);
    for (size_t i = 0; i < original->cluster->topo_count; i++)
        cluster_add_topo(copy.cluster, original->cluster->topos[i].fingerprint, topology(i));
    model_archive(&archive, original);
    archive.is_loading = true;
    archive.rest = archive.line.data;
    model_archive(&archive, &copy);
    if (!archive.has_failed) {
        analysis_update(copy.analysis);
        json_t *before = state_of(original), *after = state_of(&copy);
        assert(json_equal(before, after) && !*archive.rest);
        json_decref(before);
        json_decref(after);
    }
    buffer_clear(&archive.line);
    model_end(&copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct model model;
    model_start(&model);
    struct unwinder *unwinder = unwinder_create(model.cluster->count);
    char *text = fuzz_text(data, size);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        if (*line == '=')
            send_event(model.cluster, EVENT_FOLLOW, 1, "0");
        else if (*line)
            take_line(model.cluster, unwinder, *line == '+', line + (*line == '+'));
        if (!*line || !rest)
            end_interval(&model);
    }
    show(model.analysis);
    try_checkpoint(&model);
    free(text);
    unwinder_destroy(unwinder);
    model_end(&model);
    return 0;
}
