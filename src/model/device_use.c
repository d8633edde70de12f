/* How busy a node's GPUs are, and which devices its ranks use. */
#include "model/device_use.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "util/numbers.h"

enum { STALE_MS = 12000, FULL_SPEED_FROM = 50 };
#define MIB 1048576.0

/* Field N of a line of nvidia-smi's. Where it has no number, it says why in brackets. */
static const char *field_of(const char *line, int number)
{
    for (; number && *line; line++)
        number -= *line == ',';
    return line + strspn(line, " ");
}

static double number_in(const char *line, int field)
{
    const char *text = field_of(line, field);
    return *text >= '0' && *text <= '9' ? fmin(strtod(text, NULL), 1e12) : NAN;
}

static void read_nvidia_gpus(const struct devices *devices, const struct strings *lines)
{
    for (size_t i = 0; i < lines->count; i++) {
        struct device *device = devices_at(devices, lines->items[i]);
        if (!device)
            continue;
        device->busy =
            number_in(lines->items[i], 1) <= 100 ? (float)number_in(lines->items[i], 1) : NAN;
        device->used = number_in(lines->items[i], 2) * MIB;
        device->memory = number_in(lines->items[i], 3) * MIB;
        device->is_divided = text_starts(field_of(lines->items[i], 4), "Enabled");
        device->measured_ms = 0;
    }
}

static void add_claim(struct gpu_claims *claims, const struct devices *devices,
                      const struct device *device, struct gpu_claim claim)
{
    if (!device || claims->count == MAX_CLAIMS)
        return;
    claim.device = (size_t)(device - devices->items);
    *ARRAY_PUSH(claims->items, claims->count) = claim;
}

static void read_nvidia_processes(struct node *node, const struct strings *lines)
{
    struct gpu_claims *claims = &node->sample.device_use.nvidia;
    claims->count = 0;
    node->sample.device_use.knows_nvidia = true;
    for (size_t i = 0; i < lines->count; i++) {
        const double pid = number_in(lines->items[i], 1);
        if (pid <= INT32_MAX)
            add_claim(
                claims, &node->machine.devices, devices_at(&node->machine.devices, lines->items[i]),
                (struct gpu_claim){ (int)pid, .weight = fmax(number_in(lines->items[i], 2), 1) });
    }
}

static const struct device *kfd_device(const struct devices *devices, long id)
{
    for (size_t i = 0; id > 0 && i < devices->count; i++)
        if (devices->items[i].kfd_id == id)
            return &devices->items[i];
    return NULL;
}

/* The sum over the claims of that process on that GPU, or NAN. Sets `weight` to the last one's. */
static double work_of(const struct gpu_claims *claims, const struct gpu_claim *like, double *weight)
{
    double work = NAN;
    EACH_ITEM (struct gpu_claim, claim, claims->items, claims->count) {
        if (claim->pid == like->pid && claim->device == like->device) {
            work = isnan(work) ? claim->work : work + claim->work;
            *weight = claim->weight;
        }
    }
    return work;
}

/* Lines are "PID KIND GPU AMOUNT". A process that has worked on a GPU uses it until it works on
 * another. */
static void read_users(struct node *node, const struct strings *lines)
{
    struct gpu_claims old = node->sample.device_use.others,
                      *claims = &node->sample.device_use.others;
    *claims = (struct gpu_claims){ 0 };
    for (size_t i = 0; i < lines->count; i++) {
        char *kind;
        const int pid = (int)strtol(lines->items[i], &kind, 10);
        const char *gpu = *kind ? strchr(kind + 1, ' ') : NULL, *last = strrchr(kind, ' ');
        if (!gpu || gpu == last)
            continue;
        const double amount = fmax(strtod(last, NULL), 0);
        if (text_starts(kind, " work "))
            add_claim(claims, &node->machine.devices, devices_at(&node->machine.devices, gpu + 1),
                      (struct gpu_claim){ pid, .weight = -1, .work = amount });
        else
            add_claim(claims, &node->machine.devices,
                      kfd_device(&node->machine.devices, strtol(gpu, NULL, 10)),
                      (struct gpu_claim){ pid, .weight = text_starts(kind, " vram ") && amount < MIB
                                                             ? 0
                                                             : amount });
    }
    for (struct gpu_claim *claim = claims->items; claim < claims->items + claims->count; claim++) {
        if (claim->weight >= 0) /* a "work" line has none yet */
            continue;
        double before = 0, ignored;
        const double growth = work_of(claims, claim, &ignored) - work_of(&old, claim, &before);
        claim->weight = growth > 0 ? growth : fmin(before, 1);
    }
    free(old.items);
}

static double reading_of(const struct node *node, const char *name, const struct device *device)
{
    const struct reading *reading = readings_find(&node->sample.readings, name, device->address);
    return reading ? reading->value : NAN;
}

/* Returns whether its link has changed. A GPU slows its link down when it rests. */
static bool update_gpu(const struct node *node, struct device *device,
                       const struct message_sample *sample)
{
    if (device->vendor == VENDOR_AMD) {
        const bool has_own_memory = strcmp(device->model, "MI300A") != 0;
        device->busy = reading_of(node, "gpu_busy", device) <= 100
                           ? (float)reading_of(node, "gpu_busy", device)
                           : NAN;
        device->used = has_own_memory ? reading_of(node, "gpu_used", device) : NAN;
        device->memory = has_own_memory ? reading_of(node, "gpu_total", device) : NAN;
    } else if (device->measured_ms > STALE_MS) {
        device->used = device->memory = device->busy = NAN;
    }
    device->measured_ms += sample->ms;
    device->idle_ms = device->busy < IDLE_BELOW ? device->idle_ms + sample->ms : 0;
    const float before = device->pcie_rate;
    if (sample->devices.items && device->busy >= FULL_SPEED_FROM)
        device->pcie_rate = device_pcie_now(device);
    return device->pcie_rate != before;
}

static device_set mapped_by(const struct devices *devices, const struct process *process)
{
    device_set set = 0;
    for (const char *const *path = process->program->device_files; *path; path++)
        for (size_t i = 0; i < devices->count; i++)
            if (text_starts(*path, "/dev/") && strcmp(basename(*path), devices->items[i].file) == 0)
                set |= (device_set)1 << i;
    return set;
}

static device_set all_gpus(const struct devices *devices)
{
    return device_set_below(devices->gpu_count);
}

int device_set_only(const struct devices *devices, device_set set, enum device_kind kind)
{
    set &= kind == DEVICE_GPU ? all_gpus(devices) : ~all_gpus(devices);
    return set && !(set & (set - 1)) ? __builtin_ctzll(set) : -1;
}

/* Starting CUDA maps every GPU in sight. Only a context maps this too. */
static bool has_cuda_context(const struct process *process)
{
    for (const char *const *path = process->program->device_files; *path; path++)
        if (strcmp(*path, "/dev/nvidia-uvm") == 0)
            return true;
    return false;
}

/* Ranks often keep a small context on the first GPU, so only those count with half of the most. */
static device_set claimed_by(const struct node *node, int rank)
{
    const struct gpu_claims *lists[] = { &node->sample.device_use.nvidia,
                                         &node->sample.device_use.others };
    double weights[MAX_DEVICES] = { 0 }, most = 0;
    for (size_t l = 0; l < COUNT_OF(lists); l++) {
        for (const struct gpu_claim *claim = lists[l]->items;
             claim < lists[l]->items + lists[l]->count; claim++) {
            const struct process *process = node_process(node, claim->pid);
            if (process && process->rank == rank && claim->device < node->machine.devices.gpu_count)
                most = fmax(most, weights[claim->device] += claim->weight);
        }
    }
    device_set set = 0;
    for (size_t i = 0; i < node->machine.devices.gpu_count; i++)
        set |= (device_set)(2 * weights[i] > most) << i;
    return set;
}

/* A cgroup may renumber the GPUs, so an index says something only outside any batch job's. */
static device_set named_by(const struct node *node, const struct rank *rank)
{
    const char *list = process_variable(rank->process, "CUDA_VISIBLE_DEVICES");
    device_set set = 0;
    const bool is_confined = process_variable(rank->process, "SLURM_JOB_ID") ||
                             strstr(rank->process->program->cgroup, "job") ||
                             strstr(rank->process->program->cgroup, "docker");
    for (long first, last; !is_confined && ranktop_next_range(&list, &first, &last) &&
                           (size_t)first < node->machine.devices.gpu_count;)
        set |= (device_set)(node->machine.devices.items[first].vendor == VENDOR_NVIDIA) << first;
    return set;
}

static void update_rank(const struct node *node, struct rank *rank)
{
    const struct devices *devices = &node->machine.devices;
    const device_set mapped = mapped_by(devices, rank->process), gpus = mapped & all_gpus(devices),
                     nics = mapped & ~gpus;
    rank->uses = claimed_by(node, (int)(rank - node->ranks.items));
    if (!rank->uses && device_set_only(devices, gpus, DEVICE_GPU) >= 0 &&
        has_cuda_context(rank->process))
        rank->uses = gpus;
    rank->may_use = rank->uses ? 0 : gpus;
    if (!rank->uses && !gpus)
        rank->may_use = named_by(node, rank);
    if (device_set_only(devices, nics, DEVICE_NIC) >= 0)
        rank->uses |= nics;
    else
        rank->may_use |= nics;
}

static double sum_of_links(const struct devices *devices)
{
    double sum = (double)devices->count;
    for (size_t i = 0; i < devices->count; i++)
        sum += devices->items[i].pcie_rate + devices->items[i].port_rate;
    return sum;
}

bool device_use_update(struct node *node, const struct message_sample *sample)
{
    if (!node->machine.devices.count)
        return false;
    const double links = sum_of_links(&node->machine.devices);
    if (sample->devices.items)
        devices_set(&node->machine.devices, &sample->devices);
    bool changed = links != sum_of_links(&node->machine.devices);
    read_nvidia_gpus(&node->machine.devices, &sample->nvidia_gpus);
    if (sample->nvidia_processes.items)
        read_nvidia_processes(node, &sample->nvidia_processes);
    if (sample->gpu_users.items)
        read_users(node, &sample->gpu_users);
    for (size_t i = 0; i < node->machine.devices.gpu_count; i++)
        changed = update_gpu(node, &node->machine.devices.items[i], sample) || changed;
    for (size_t i = 0; i < node->ranks.count; i++)
        update_rank(node, &node->ranks.items[i]);
    return changed;
}

/* More memory than the driver keeps for itself, and less than a context adds. Both grow with the
 * GPU: an idle MI300X has 283 MiB of its 192 GiB in use. */
static double empty_bytes(const struct device *gpu)
{
    return fmax(256 * MIB, gpu->memory / 400);
}

/* Without a process, an NVIDIA GPU may read 100% for a while after it has been woken. */
bool device_use_is_free(const struct node *node, size_t device)
{
    const struct device *gpu = &node->machine.devices.items[device];
    const struct gpu_claims *claims = &node->sample.device_use.nvidia;
    EACH_RANK (rank, node)
        if (rank->uses >> device & 1)
            return false;
    for (size_t i = 0; i < claims->count; i++)
        if (claims->items[i].device == device)
            return false;
    const bool is_listed = gpu->vendor == VENDOR_NVIDIA && node->sample.device_use.knows_nvidia;
    return !gpu->is_divided && !isnan(gpu->busy) && (gpu->busy < IDLE_BELOW || is_listed) &&
           less_or_unknown(gpu->used, empty_bytes(gpu));
}
