/* Makes a node's devices of the lines that the probe quotes from sysfs and the drivers. */
#include "machine/devices.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/buffer.h"
#include "util/numbers.h"

static const char pci[] = "sys/bus/pci/devices/", nvidia[] = "proc/driver/nvidia/gpus/";

/* Domain, bus, device and function as one number; -1 if it is no address. */
static int64_t address_number(const char *text)
{
    char *end;
    const unsigned long domain = strtoul(text, &end, 16);
    const unsigned long bus = *end == ':' ? strtoul(end + 1, &end, 16) : 256;
    const unsigned long slot = *end == ':' ? strtoul(end + 1, &end, 16) : 32;
    const unsigned long function = *end == '.' ? strtoul(end + 1, &end, 16) : 8;
    return domain > UINT32_MAX || bus > 255 || slot > 31 || function > 7
               ? -1
               : (int64_t)(domain << 16 | bus << 8 | slot << 3 | function);
}

static struct device *device_numbered(const struct devices *devices, int64_t number)
{
    for (size_t i = 0; number >= 0 && i < devices->count; i++)
        if (address_number(devices->items[i].address) == number)
            return &devices->items[i];
    return NULL;
}

struct device *devices_at(const struct devices *devices, const char *address)
{
    return device_numbered(devices, address_number(address));
}

#define COPY_PART(array, text) copy_part((array), sizeof(array), (text))
static void copy_part(char *into, size_t size, const char *text)
{
    snprintf(into, size, "%.*s", (int)strcspn(text, "/"), text);
    text_clean(into);
}

static const char *value_of(const char *line)
{
    line += strcspn(line, ":");
    return line + strspn(line, ": \t?");
}

static float speed_of(const char *line)
{
    const float speed = strtof(line, NULL);
    return speed > 0 && speed < 1e6F ? speed : 0;
}

static void read_cpus(struct device *device, const char *line)
{
    hwloc_bitmap_zero(device->cpus);
    for (struct number_range range; number_range_read(&line, &range) && range.last < MAX_PUS;
         line += *line == ',')
        hwloc_bitmap_set_range(device->cpus, (unsigned)range.first, (int)range.last);
}

/* The states of all ports come before their rates. The first active port speaks for the card. */
static void read_port(struct device *device, const char *file, const char *line,
                      struct label *active)
{
    const char *port = strrchr(file, '/');
    COPY_PART(device->name, strchr(file, '/') + 1);
    if (text_starts(device->name, "hfi1_"))
        COPY_PART(device->file, device->name);
    if (strcmp(port, "/state") == 0 && strstr(line, "ACTIVE") && !device->is_active) {
        device->is_active = true;
        *active = text_label("%.*s/rate", (int)(port - file), file);
    } else if (device->is_active && strcmp(file, active->text) == 0) {
        device->port_rate = speed_of(line);
    }
}

static void read_pci_file(struct device *device, const char *file, const char *line,
                          struct label *active)
{
    const unsigned number = (unsigned)strtoul(line, NULL, 16);
    if (strcmp(file, "class") == 0) {
        device->class = number;
    } else if (strcmp(file, "vendor") == 0) {
        device->vendor = number;
    } else if (strcmp(file, "device") == 0) {
        device->product = number;
    } else if (strcmp(file, "product_name") == 0) {
        COPY_PART(device->model, line);
    } else if (strcmp(file, "local_cpus") == 0 && strlen(line) < MAX_PUS / 4) {
        hwloc_bitmap_sscanf(device->cpus, line[strspn(line, "0123456789abcdef,")] ? "0" : line);
    } else if (strcmp(file, "local_cpulist") == 0) {
        read_cpus(device, line);
    } else if (strcmp(file, "current_link_speed") == 0) {
        device->lane_speed = speed_of(line);
    } else if (strcmp(file, "current_link_width") == 0) {
        device->lanes = speed_of(line) <= 32 ? speed_of(line) : 0;
    } else if (text_starts(file, "infiniband/")) {
        read_port(device, file, line, active);
    } else if (text_starts(file, "infiniband_verbs/") && !*device->file) {
        COPY_PART(device->file, strchr(file, '/') + 1);
    } else if (text_starts(file, "cxi_user/")) {
        COPY_PART(device->name, strchr(file, '/') + 1);
        COPY_PART(device->file, device->name);
        device->is_active = true;
    }
}

static void read_pci(struct devices *devices, const struct strings *facts)
{
    struct label active = { "" };
    for (size_t i = 0; i < facts->count; i += 2) {
        const char *address =
            text_starts(facts->items[i], pci) ? facts->items[i] + strlen(pci) : "";
        const char *file = strchr(address, '/');
        struct device *device = devices_at(devices, address);
        if (!device && file && address_number(address) >= 0 && devices->count < MAX_DEVICES) {
            device = ARRAY_PUSH(devices->items, devices->count);
            *device =
                (struct device){ .cpus = cpus_create(), .busy = NAN, .used = NAN, .memory = NAN };
            COPY_PART(device->address, address);
        }
        if (device && file)
            read_pci_file(device, file + 1, facts->items[i + 1], &active);
    }
}

/* The line of a KFD node's `properties` that starts so, as a number; or -1. */
static long kfd_property(const struct strings *facts, const char *gpu_id_path, const char *key)
{
    const struct label path =
        text_label("%.*sproperties", (int)(basename(gpu_id_path) - gpu_id_path), gpu_id_path);
    for (size_t i = 0; i < facts->count; i += 2)
        if (strcmp(facts->items[i], path.text) == 0 && text_starts(facts->items[i + 1], key))
            return strtol(facts->items[i + 1] + strlen(key), NULL, 10);
    return -1;
}

/* The number of the KFD node, if this fact is the id of a GPU or of a partition; or -1. */
static long kfd_gpu_node(const struct strings *facts, size_t at)
{
    static const char nodes[] = "sys/class/kfd/kfd/topology/nodes/";
    const char *path = facts->items[at];
    return text_starts(path, nodes) && strcmp(basename(path), "gpu_id") == 0 &&
                   strtol(facts->items[at + 1], NULL, 10) > 0
               ? strtol(path + strlen(nodes), NULL, 10)
               : -1;
}

static int kfd_gpus_before(const struct strings *facts, long node)
{
    int count = 0;
    for (size_t i = 0; i < facts->count; i += 2) {
        const long other = kfd_gpu_node(facts, i);
        count += other >= 0 && other < node;
    }
    return count;
}

/* A partition has its number where the PCI function is. */
static void read_kfd_node(const struct devices *devices, const struct strings *facts, size_t at)
{
    const long id = strtol(facts->items[at + 1], NULL, 10),
               domain = kfd_property(facts, facts->items[at], "domain ");
    const long location = kfd_property(facts, facts->items[at], "location_id ");
    struct device *device =
        id > 0 && location >= 0 && domain >= 0 && domain <= INT32_MAX
            ? device_numbered(devices, (int64_t)domain << 16 | (location & 0xfff8))
            : NULL;
    if (device && device->kfd_id) {
        device->is_divided = true;
    } else if (device) {
        device->kfd_id = id;
        device->kfd_index = kfd_gpus_before(facts, kfd_gpu_node(facts, at));
    }
}

static void read_drivers(const struct devices *devices, const struct strings *facts)
{
    enum { MAX_FACTS = 4096 };
    for (size_t i = 0; i < facts->count && facts->count <= MAX_FACTS; i += 2) {
        const char *path = facts->items[i], *line = facts->items[i + 1];
        struct device *device =
            text_starts(path, nvidia) ? devices_at(devices, path + strlen(nvidia)) : NULL;
        if (device && text_starts(line, "Model:"))
            COPY_PART(device->model,
                      value_of(line) +
                          (text_starts(value_of(line), "NVIDIA ") ? strlen("NVIDIA ") : 0));
        else if (device)
            snprintf(device->file, sizeof device->file, "nvidia%d",
                     (int)strtol(value_of(line), NULL, 10));
        else if (fnmatch("*/kfd/*/gpu_id", path, 0) == 0)
            read_kfd_node(devices, facts, i);
    }
}

/* A BMC's display, and Intel's built-in graphics, are neither. */
static bool find_kind(struct device *device)
{
    const unsigned class = device->class >> 8, vendor = device->vendor;
    const bool computes = vendor == VENDOR_NVIDIA || vendor == VENDOR_AMD ||
                          (vendor == VENDOR_INTEL && strcmp(device->address, "0000:00:02.0") != 0);
    device->kind = *device->name || class == 0x0207 ? DEVICE_NIC : DEVICE_GPU;
    return device->kind == DEVICE_NIC || class == 0x0302 ||
           ((class >> 8 == 0x03 || class == 0x1200) && computes);
}

static int in_order(const void *left, const void *right)
{
    const struct device *a = left, *b = right;
    return a->kind != b->kind ? COMPARE(a->kind, b->kind)
                              : COMPARE(address_number(a->address), address_number(b->address));
}

static void name_device(struct device *device, size_t index)
{
    static const struct {
        unsigned vendor, product;
        const char *model;
    } models[] = {
        { VENDOR_AMD, 0x738c, "MI100" },       { VENDOR_AMD, 0x7408, "MI250X" },
        { VENDOR_AMD, 0x740c, "MI250" },       { VENDOR_AMD, 0x740f, "MI210" },
        { VENDOR_AMD, 0x74a0, "MI300A" },      { VENDOR_AMD, 0x74a1, "MI300X" },
        { 0x17db, 0x0501, "Slingshot" },       { 0x1590, 0x0371, "Slingshot" },
        { VENDOR_INTEL, 0x24f0, "Omni-Path" },
    };
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (models[i].vendor == device->vendor && models[i].product == device->product)
            COPY_PART(device->model, models[i].model);
    if (!*device->model)
        snprintf(device->model, sizeof device->model, "%04x:%04x", device->vendor, device->product);
    if (!*device->name)
        snprintf(device->name, sizeof device->name, "%s%d",
                 device->kind == DEVICE_GPU ? "gpu" : "nic", (int)index);
}

static void keep_figures(struct device *device, const struct device *old)
{
    if (old) {
        device->busy = old->busy;
        device->used = old->used;
        device->memory = old->memory;
        device->measured_ms = old->measured_ms;
        device->idle_ms = old->idle_ms;
        device->pcie_rate = old->pcie_rate;
        device->is_divided = device->is_divided || old->is_divided;
    }
    if (device->kind == DEVICE_NIC)
        device->pcie_rate = device->is_active ? device_pcie_now(device) : 0;
}

void devices_set(struct devices *devices, const struct strings *facts)
{
    struct devices found = { 0 }, kept = { 0 };
    read_pci(&found, facts);
    read_drivers(&found, facts);
    for (struct device *device = found.items; device < found.items + found.count; device++) {
        if (find_kind(device))
            *ARRAY_PUSH(kept.items, kept.count) = *device;
        else
            hwloc_bitmap_free(device->cpus);
    }
    free(found.items);
    if (kept.count)
        qsort(kept.items, kept.count, sizeof *kept.items, in_order);
    for (size_t i = 0; i < kept.count; i++) {
        name_device(&kept.items[i], i - (kept.items[i].kind == DEVICE_NIC ? kept.gpu_count : 0));
        keep_figures(&kept.items[i], devices_at(devices, kept.items[i].address));
        kept.gpu_count += kept.items[i].kind == DEVICE_GPU;
    }
    devices_clear(devices);
    *devices = kept;
}

void devices_clear(struct devices *devices)
{
    for (size_t i = 0; i < devices->count; i++)
        hwloc_bitmap_free(devices->items[i].cpus);
    free(devices->items);
    *devices = (struct devices){ 0 };
}

float device_pcie_now(const struct device *device)
{
    return device->lane_speed * device->lanes;
}

float device_link_now(const struct device *device)
{
    const float bus = device_pcie_now(device);
    return bus > 0 && device->port_rate > 0 ? fminf(bus, device->port_rate)
                                            : fmaxf(bus, device->port_rate);
}

bool device_is_far(const struct device *device, hwloc_const_bitmap_t cpus)
{
    return !hwloc_bitmap_iszero(device->cpus) && !hwloc_bitmap_iszero(cpus) &&
           !hwloc_bitmap_intersects(device->cpus, cpus);
}

struct label devices_text(const struct devices *devices, enum device_kind kind)
{
    AUTO_CLEAR(buffer_clear) struct buffer text = { 0 };
    for (size_t i = 0; i < devices->count; i++) {
        size_t count = 0, first = i;
        for (size_t j = devices->count; j-- > 0;) {
            if (devices->items[j].kind == kind &&
                strcmp(devices->items[j].model, devices->items[i].model) == 0) {
                count++;
                first = j;
            }
        }
        if (count && first == i)
            buffer_append(&text, ", ", "%zu x %s", count, devices->items[i].model);
    }
    return text_label("%s", text.len ? text.data : "none");
}
