/* Takes what two nodes say through the model and the analysis to the JSON document and the views.
 * A line is a message of the first node or, after a '+', of the second. An empty line ends an
 * interval. Trees are synthetic, since hwloc reads a node's files in a process of its own. */
#include "fuzz.h"
#include "report/document.h"
#include "stacks/unwinder.h"
#include "ui/keys.h"
#include "ui/ui.h"

enum { INTERVAL_MS = 1000, MAX_TOPOLOGIES = 4 };

static void send_event(struct cluster *cluster, enum event_kind kind, size_t node, const char *text)
{
    struct event event = { kind,         node,
                           cluster->now, alloc_string(text),
                           strlen(text), kind == EVENT_DOWN ? CAUSE_UNUSABLE : CAUSE_NONE };
    cluster_apply_event(cluster, &event);
    free(event.text);
}

static void give_topology(struct cluster *cluster, const struct node *node)
{
    struct error err;
    const char *shape =
        cluster->topo_count % 2 ? "pack:1 core:3 pu:1" : "pack:2 numa:1 l2:2 core:1 pu:2";
    if (node->lacks_topo && cluster->topo_count < MAX_TOPOLOGIES)
        cluster_add_topo(cluster, node->fingerprint,
                         alloc_check(topo_from_description(shape, &err)));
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

static void show(struct analysis *analysis)
{
    json_t *document = document_create(analysis, false);
    assert(json_array_size(json_object_get(document, "nodes")) == analysis->cluster->count);
    json_decref(document);
    for (size_t i = 0; i < analysis->cluster->count; i++) {
        const float busy = analysis->cluster->nodes[i].busy;
        assert(!(busy < 0) && !(busy > 100.1F));
    }
    struct ui *ui = ui_create(analysis);
    struct canvas canvas = canvas_create((struct size){ 24, 80 }, false);
    for (int view = 0; view < VIEW_COUNT; view++) {
        ui_key(ui, '1' + view);
        ui_layout(ui, (struct size){ canvas.rows, canvas.cols });
        ui_draw(ui, &canvas);
    }
    canvas_destroy(&canvas);
    ui_destroy(ui);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct session_info info = { .interval_ms = INTERVAL_MS, .samples = true };
    struct error err;
    setenv("HWLOC_PLUGINS_PATH", "/nonexistent", 0); /* as ranktop does */
    hostlist_add(&info.hosts, "n1", NULL, 4, &err);
    hostlist_add(&info.hosts, "n2", NULL, 4, &err);
    struct registry *registry = registry_create();
    struct cluster *cluster =
        cluster_create(&info, (struct rank_rules){ registry, .process = "named" });
    struct analysis *analysis = analysis_create(cluster, (struct analysis_settings){ .hold = 1 });
    struct unwinder *unwinder = unwinder_create(cluster->count);
    char *text = fuzz_text(data, size);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        if (*line)
            take_line(cluster, unwinder, *line == '+', line + (*line == '+'));
        if (*line && rest)
            continue;
        cluster->now += INTERVAL_MS;
        send_event(cluster, EVENT_INTERVAL, 0, "");
        analysis_update(analysis);
    }
    show(analysis);
    free(text);
    unwinder_destroy(unwinder);
    analysis_destroy(analysis);
    cluster_destroy(cluster);
    registry_destroy(registry);
    session_info_clear(&info);
    return 0;
}
