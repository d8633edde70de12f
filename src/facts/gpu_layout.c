/* Which GPU each of a job's ranks on a node has, and which it had better have. */
#include "facts/gpu_layout.h"

#include "model/batch.h"
#include "model/device_use.h"
#include "protocol/runtimes.h"
#include "util/alloc.h"
#include "util/buffer.h"

static device_set bit_of(size_t device)
{
    return (device_set)1 << device;
}

/* On a node that it shares, only the scheduler's count says that a GPU is the job's. */
static int gpus_held(const struct check_input *input)
{
    const struct session_info *info = input->cluster->info;
    const struct node *node = input->node;
    if (info->batch_job_gpus)
        return info->batch_job_gpus;
    const bool has_node =
        !info->scheduler || (!session_info_is_slurm(info) &&
                             batch_cores(info, (size_t)(node - input->cluster->nodes),
                                         node->machine.topo) == node->machine.topo->core_count);
    return has_node ? (int)node->machine.devices.gpu_count : 0;
}

static void find_spare(struct gpu_layout *layout, const struct check_input *input)
{
    const struct node *node = input->node;
    const device_set gpus = device_set_below(node->machine.devices.gpu_count);
    EACH_RANK (rank, node)
        if (!placements_is_other(input->placements, rank->job))
            layout->used |= rank->uses & gpus;
    int left = gpus_held(input) - __builtin_popcountll(layout->used);
    for (size_t i = 0; layout->count && i < node->machine.devices.gpu_count; i++)
        if (device_use_is_free(node, i) && left-- > 0)
            layout->spare |= bit_of(i);
}

/* Each GPU takes an equal part: first of the ranks that are near it, in which they keep theirs if
 * they can. */
static void deal(struct gpu_layout *layout, const struct devices *devices)
{
    enum { KEEP_NEAR, TAKE_NEAR, TAKE_ANY, PASSES };
    device_set open = 0;
    size_t taken[MAX_DEVICES] = { 0 };
    for (size_t r = 0; r < layout->count; r++) {
        open |= bit_of((size_t)layout->has[r]);
        layout->better[r] = -1;
    }
    if ((size_t)__builtin_popcountll(open) < layout->count)
        open |= layout->spare;
    const size_t gpus = (size_t)__builtin_popcountll(open),
                 each = gpus ? (layout->count + gpus - 1) / gpus : 0;
    for (int pass = 0; pass < PASSES; pass++) {
        for (size_t r = 0; r < layout->count; r++) {
            for (size_t i = 0; layout->better[r] < 0 && i < devices->gpu_count; i++) {
                if (!(open & bit_of(i)) || taken[i] == each ||
                    (pass == KEEP_NEAR && (int)i != layout->has[r]) ||
                    (pass != TAKE_ANY && device_is_far(&devices->items[i], layout->ranks[r]->cpus)))
                    continue;
                layout->better[r] = (int)i;
                taken[i]++;
            }
        }
    }
}

struct gpu_layout gpu_layout_of(const struct check_input *input)
{
    const struct job_on_node *job = &input->job;
    const struct devices *devices = &job->node->machine.devices;
    struct gpu_layout layout = { 0 };
    if (!devices->gpu_count)
        return layout;
    layout.ranks = alloc_zeroed(job->count, sizeof *layout.ranks);
    layout.has = alloc_zeroed(job->count, sizeof *layout.has);
    layout.better = alloc_zeroed(job->count, sizeof *layout.better);
    EACH_ITEM (struct rank, rank, job->ranks, job->count) {
        layout.has[layout.count] = device_set_only(devices, rank->uses, DEVICE_GPU);
        if (layout.has[layout.count] >= 0 && !devices->items[layout.has[layout.count]].is_divided)
            layout.ranks[layout.count++] = rank;
    }
    find_spare(&layout, input);
    deal(&layout, devices);
    return layout;
}

void gpu_layout_clear(struct gpu_layout *layout)
{
    free(layout->ranks);
    free(layout->has);
    free(layout->better);
}

/* HIP's own variables count within ROCr's choice, where only 0 is left. */
static const char *commands_for(const struct device *gpu)
{
    if (gpu->vendor == VENDOR_NVIDIA)
        return "export CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES";
    if (gpu->vendor == VENDOR_AMD)
        return "unset HIP_VISIBLE_DEVICES CUDA_VISIBLE_DEVICES GPU_DEVICE_ORDINAL; "
               "export ROCR_VISIBLE_DEVICES";
    return "export ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE ZE_AFFINITY_MASK";
}

/* A GPU's number in its vendor's variable, or -1 if that is not known. ROCr counts in the order of
 * KFD's nodes, and the others count their own GPUs in PCI order. */
static int vendor_number(const struct devices *devices, const struct device *gpu)
{
    int before = 0;
    EACH_ITEM (struct device, other, devices->items, devices->gpu_count) {
        if (other->vendor != gpu->vendor)
            continue;
        if (other->vendor == VENDOR_AMD && !other->kfd_id)
            return -1;
        before += other < gpu;
    }
    return gpu->vendor == VENDOR_AMD ? gpu->kfd_index : before;
}

/* A bash script that gives each rank its `better` GPU, by the variable `local`. NULL if one
 * vendor's numbers cannot name them all. */
static char *wrapper_script(const struct gpu_layout *layout, const struct devices *devices,
                            const char *local)
{
    const struct device *present = &devices->items[*layout->has];
    struct buffer text = { 0 };
    buffer_printf(&text, "g=(");
    for (size_t r = 0; r < layout->count; r++) {
        const struct device *gpu = &devices->items[layout->better[r]];
        const int number = gpu->vendor == present->vendor ? vendor_number(devices, gpu) : -1;
        if (number < 0) {
            buffer_clear(&text);
            return NULL;
        }
        buffer_printf(&text, "%s%d", r ? " " : "", number);
    }
    buffer_printf(&text, "); %s=${g[$%s]}; exec \"$@\"", commands_for(present), local);
    return buffer_take(&text);
}

/* The N of srun's --gpu-bind=single:N, or 0 if none spreads the ranks evenly. srun fills one GPU
 * after another, and also counts the ranks that use none. */
static size_t ranks_per_gpu(const struct gpu_layout *layout, const struct check_input *input)
{
    const size_t gpus = (size_t)__builtin_popcountll(layout->used | layout->spare);
    const size_t ranks = input->job.count;
    if (ranks <= gpus)
        return 1;
    return gpus && layout->count == ranks && ranks % gpus == 0 ? ranks / gpus : 0;
}

/* What keeps the job's ranks from some of its GPUs now, and outlasts the fix. A wrapper sets the
 * variables itself. */
static struct label limit_on_gpus(const struct check_input *input, bool has_wrapper)
{
    const struct process *first = input->job.ranks->process,
                         *last = input->job.ranks[input->job.count - 1].process;
    const long of_step = process_number(first, "SLURM_GPUS_ON_NODE");
    if (of_step > 0 && of_step < gpus_held(input))
        return text_label(
            "its Slurm step has only %ld of the job's %d GPUs; srun --gres=gpu:%d gives it all",
            of_step, gpus_held(input), gpus_held(input));
    for (const char *const *name = gpu_variables; !has_wrapper && *name; name++) {
        const char *value = process_variable(first, *name),
                   *of_last = process_variable(last, *name);
        int listed = 1;
        for (const char *at = value; at && (at = strchr(at, ',')); at++)
            listed++;
        if (value && of_last && strcmp(value, of_last) == 0 && listed < gpus_held(input))
            return text_label("%s=%.20s hides the job's other GPUs, and must go", *name, value);
    }
    return (struct label){ "" };
}

/* A wrapper's numbers hold only where a rank sees all GPUs of the node, and every rank has one. */
void gpu_layout_fix(const struct gpu_layout *layout, const struct check_input *input,
                    struct wording *wording)
{
    const struct job *job = input->job.job;
    const struct devices *devices = &input->node->machine.devices;
    const char *local = job->plugin ? job->plugin->launcher->local_rank_variable : NULL;
    const bool is_srun = job_is_slurm_step(job);
    struct buffer text = { 0 };
    if (local && layout->count == input->job.count && gpus_held(input) == (int)devices->gpu_count)
        wording->script = wrapper_script(layout, devices, local);
    if (wording->script) {
        buffer_printf(&text, "Let each rank see all GPUs%s, and start it through a bash script: %s",
                      is_srun ? " (--gpu-bind=none)" : "", wording->script);
    } else if (is_srun && ranks_per_gpu(layout, input)) {
        buffer_printf(
            &text,
            "Have srun give each rank one GPU, near its cores: --gpu-bind=single:%zu, in "
            "place of any other --gpu-bind and of the ranks' own choice. If MPI sends "
            "from GPU memory, add --gres-flags=allow-task-sharing (Slurm 23.11 or later).",
            ranks_per_gpu(layout, input));
    } else {
        buffer_printf(&text,
                      "Have each %s choose another of the job's GPUs, one near its cores, by its "
                      "number on the node.",
                      job_noun(job));
    }
    wording->fix = buffer_take(&text);
    wording->promise =
        (struct promise){ PROMISE_CHANGE, .limit = limit_on_gpus(input, wording->script) };
}

struct label devices_named(const struct node *node, device_set set)
{
    AUTO_CLEAR(buffer_clear) struct buffer text = { 0 };
    for (size_t i = 0; i < node->machine.devices.count; i++)
        if (set & bit_of(i))
            buffer_append(&text, ", ", "%s", node->machine.devices.items[i].name);
    return text_label("%s", buffer_text(&text));
}
