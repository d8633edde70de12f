/* Takes what two nodes say through the model and the analysis to the JSON document and the views,
 * and through a checkpoint. A line is a message of the first node or, after a '+', of the second.
 * An empty line ends an interval, and "=" makes the second node another name for the first.
 * "!N TEXT" damages the checkpoint: TEXT takes the place of its Nth value from the end.
 * Trees are synthetic, since hwloc reads a node's files in a process of its own. */
#include "checkpoint/cluster_archive.h"
#include "collect/stack_naming.h"
#include "collect/update.h"
#include "findings/analysis_archive.h"
#include "fuzz.h"
#include "sections/document.h"
#include "ui/keys.h"
#include "ui/ui.h"

enum { INTERVAL_MS = 1000, TOPOLOGIES = 4 };

struct model {
    struct session_info info;
    struct registry *registry;
    struct cluster *cluster;
    struct analysis *analysis;
};

static const struct topo *topology(size_t number)
{
    static struct topo *built[TOPOLOGIES];
    struct error err;
    setenv("HWLOC_PLUGINS_PATH", "/nonexistent", 0); /* as ranktop does */
    if (!built[number])
        built[number] = alloc_check(topo_from_description(
            number % 2 ? "pack:1 core:3 pu:1" : "pack:2 numa:1 l2:2 core:1 pu:2", &err));
    return built[number];
}

static void model_start(struct model *model)
{
    struct error err;
    *model = (struct model){ { .interval_ms = INTERVAL_MS, .samples = true },
                             .registry = registry_create() };
    hostlist_add(&model->info.hosts, "n1", NULL, 4, &err);
    hostlist_add(&model->info.hosts, "n2", NULL, 4, &err);
    model->cluster =
        cluster_create(&model->info, (struct rank_rules){ model->registry, .process = "named" });
    model->analysis = analysis_create(model->cluster, (struct analysis_settings){ .hold = 1 });
}

static void model_end(struct model *model)
{
    analysis_destroy(model->analysis);
    cluster_destroy(model->cluster);
    registry_destroy(model->registry);
    session_info_clear(&model->info);
}

static void model_archive(struct archive *archive, struct model *model)
{
    cluster_archive_start(archive, model->cluster);
    for (size_t i = 0; i < model->cluster->count && !archive->has_failed; i++)
        node_archive(archive, model->cluster, &model->cluster->nodes[i]);
    if (archive->has_failed)
        return;
    cluster_archive_end(archive, model->cluster);
    analysis_archive(archive, model->analysis);
}

static void send_event(struct cluster *cluster, enum event_kind kind, size_t node, const char *text)
{
    struct event event = { kind,         node,
                           cluster->now, alloc_string(text),
                           strlen(text), kind == EVENT_DOWN ? CAUSE_UNUSABLE : CAUSE_NONE };
    update_with_event(cluster, &event);
    free(event.text);
}

static void end_interval(struct model *model)
{
    model->cluster->now += INTERVAL_MS;
    send_event(model->cluster, EVENT_INTERVAL, 0, "");
    analysis_update(model->analysis);
}

static void show(struct analysis *analysis)
{
    json_t *document =
        document_data(SECTIONS(&stacks_section), &(struct subject){ .analysis = analysis });
    assert(json_array_size(json_object_get(document, "nodes")) == analysis->cluster->count);
    json_decref(document);
    for (size_t i = 0; i < analysis->cluster->count; i++) {
        const float busy = analysis->cluster->nodes[i].sample.busy;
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

static void give_topology(struct cluster *cluster, const struct node *node)
{
    if (node->machine.lacks_topo && cluster->topo_count < TOPOLOGIES)
        update_with_topo(cluster, node->machine.fingerprint, topology(cluster->topo_count));
}

static void ask_nobody(void *context, size_t node, int number, int pid)
{
    (void)context, (void)node, (void)number, (void)pid;
}

/* What the front end makes of a stack must pass its own checks. */
static void check_frames(void *context, size_t node, char *frames)
{
    struct message message;
    struct error err;
    (void)context, (void)node;
    const int result = message_parse(&message, frames, &err);
    assert(result == 0);
    message_clear(&message);
}

static void take_line(struct cluster *cluster, struct stack_naming *naming, size_t index,
                      char *line)
{
    struct node *node = &cluster->nodes[index];
    struct message message;
    struct error err = { "" };
    if (!node->link.transport || node->link.error)
        send_event(cluster, EVENT_OPEN, index, "libssh");
    int result = message_parse(&message, line, &err);
    if (result == 0)
        stack_naming_take(naming, index, &message, line, 0);
    if (result == 0 && message.type != MESSAGE_FILES)
        result = update_with_message(cluster, node, &message, &err);
    message_clear(&message);
    if (result < 0) {
        assert(*err.text && fuzz_is_clean(err.text));
        send_event(cluster, EVENT_DOWN, index, err.text);
    }
    give_topology(cluster, node);
}

static json_t *state_of(const struct model *model)
{
    json_t *document =
        document_data(SECTIONS(&stacks_section), &(struct subject){ .analysis = model->analysis });
    json_object_del(document, "findings"); /* the findings' words are as of when they were found */
    return document;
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
    update_with_message(cluster, node, &message, &err);
    message_clear(&message);
}

static void damage(struct buffer *saved, const char *order)
{
    char *text, *end = saved->data + saved->len - 1, *first;
    unsigned long skipped = strtoul(order, &text, 10);
    while ((first = memrchr(saved->data, '\t', (size_t)(end - saved->data))) && skipped--)
        end = first;
    struct buffer damaged = { 0 };
    buffer_printf(&damaged, "%.*s%s%s", first ? (int)(first + 1 - saved->data) : 0, saved->data,
                  text + (*text == ' '), end);
    buffer_clear(saved);
    *saved = damaged;
}

/* Absurd figures may be refused. What is loaded must be usable and, unless damaged, the same. */
static void try_checkpoint(struct model *original, const char *const *damages, size_t damage_count)
{
    struct model copy;
    struct archive archive = { 0 };
    model_start(&copy);
    for (size_t i = 0; i < original->cluster->topo_count; i++)
        update_with_topo(copy.cluster, original->cluster->topos[i].fingerprint, topology(i));
    model_archive(&archive, original);
    for (size_t i = 0; i < damage_count; i++)
        damage(&archive.line, damages[i]);
    archive.is_loading = true;
    archive.rest = archive.line.data;
    model_archive(&archive, &copy);
    if (!archive.has_failed) {
        analysis_update(copy.analysis);
        json_t *before = state_of(original), *after = state_of(&copy);
        assert(damage_count || (json_equal(before, after) && !*archive.rest));
        json_decref(before);
        json_decref(after);
        show(copy.analysis);
        take_sample(copy.cluster, copy.cluster->nodes);
        end_interval(&copy);
        show(copy.analysis);
    }
    buffer_clear(&archive.line);
    model_end(&copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct model model;
    model_start(&model);
    struct stack_naming *naming = stack_naming_create(
        model.cluster->count, (struct naming_outlets){ ask_nobody, check_frames, NULL });
    char *text = fuzz_text(data, size);
    const char **damages = NULL;
    size_t damage_count = 0;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        if (*line == '!')
            *ARRAY_PUSH(damages, damage_count) = line + 1;
        else if (*line == '=')
            send_event(model.cluster, EVENT_FOLLOW, 1, "0");
        else if (*line)
            take_line(model.cluster, naming, *line == '+', line + (*line == '+'));
        if (!*line || !rest)
            end_interval(&model);
    }
    show(model.analysis);
    try_checkpoint(&model, damages, damage_count);
    free(damages);
    free(text);
    stack_naming_destroy(naming);
    model_end(&model);
    return 0;
}
