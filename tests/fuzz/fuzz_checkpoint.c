/* Loads a checkpoint of two nodes, whose fingerprints are a to d, and goes on from it. */
#include "fuzz_cluster.h"

static char *next_line(void *rest)
{
    return strsep(rest, "\n");
}

static void take_sample(struct cluster *cluster, struct node *node)
{
    char line[] =
        "{\"t\":\"sample\",\"ms\":1000,\"cost\":0,\"online\":\"0\",\"pus\":\"1 0 0 0 9;\","
        "\"node\":\"9 9 1 0 0 0 0 0 0 0;\",\"threads\":\"\",\"rss\":\"\"}";
    struct message message;
    struct error err;
    const int result = message_parse(&message, line, &err);
    assert(result == 0);
    cluster_apply_message(cluster, node, &message, &err);
    message_clear(&message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct model model;
    char *text = fuzz_text(data, size), *rest = text;
    struct archive archive = { .get = next_line, .context = &rest, .is_loading = true };
    model_start(&model);
    for (size_t i = 0; i < TOPOLOGIES; i++)
        cluster_add_topo(model.cluster, (const char[]){ (char)('a' + i), '\0' }, topology(i));
    model_archive(&archive, &model);
    if (!archive.has_failed) {
        analysis_update(model.analysis);
        show(model.analysis);
        take_sample(model.cluster, model.cluster->nodes);
        end_interval(&model);
        show(model.analysis);
    }
    free(text);
    model_end(&model);
    return 0;
}
