/* A node's GPUs and fabric cards. Only the PCI address is a device's identity. */
#ifndef RANKTOP_MODEL_DEVICES_H
#define RANKTOP_MODEL_DEVICES_H

#include "model/cpus.h"
#include "protocol/message.h"

enum { MAX_DEVICES = 64 };
typedef uint64_t device_set; /* bit N is the node's Nth */

static inline device_set device_set_below(size_t count)
{
    return count < MAX_DEVICES ? ((device_set)1 << count) - 1 : ~(device_set)0;
}

enum device_kind { DEVICE_GPU, DEVICE_NIC };
enum { VENDOR_AMD = 0x1002, VENDOR_NVIDIA = 0x10de, VENDOR_INTEL = 0x8086 };

struct device {
    enum device_kind kind;
    char address[20];
    char name[24];  /* "gpu0", by PCI order; "mlx5_0" */
    char model[48]; /* failing a name, "1002:7408" */
    char file[24];  /* in /dev: "nvidia3", "uverbs0"; or empty */
    unsigned class, vendor, product;
    long kfd_id;             /* or 0 */
    int kfd_index;           /* with a `kfd_id`: how many GPUs come before it in KFD's nodes */
    hwloc_bitmap_t cpus;     /* near it; empty if that is unknown */
    bool is_active;          /* a NIC's port */
    bool is_divided;         /* by MIG or partitions, so that sharing it is meant */
    float lane_speed, lanes; /* of PCIe, as last read: GT/s; or 0 */
    float port_rate;         /* Gb/s while it is active, or 0 */
    float pcie_rate;         /* Gb/s, read when it had to be at full speed; or 0 */

    float busy;          /* percent; NAN unless it is measured */
    double used, memory; /* bytes; likewise */
    int64_t measured_ms; /* ago */
    int64_t idle_ms;     /* for which it has been at about 0% */
};

/* Zeroed is empty. GPUs come first, and each kind by address. */
struct devices {
    struct device *items;
    size_t count, gpu_count;
};

/* Take in a list of device facts. What was measured of a device that stays is kept. */
void devices_set(struct devices *devices, const struct strings *facts);
void devices_clear(struct devices *devices);
/* It may be spelled as by nvidia-smi, and be followed by other text. NULL if there is none. */
struct device *devices_at(const struct devices *devices, const char *address);
float device_pcie_now(const struct device *device); /* the raw rate in Gb/s, or 0 */
float device_link_now(const struct device *device); /* the lower of that and the port's */
/* Whether its place is known, and is none of those CPUs. */
bool device_is_far(const struct device *device, hwloc_const_bitmap_t cpus);
/* "2 x A100, 1 x T4", or "none". */
struct label devices_text(const struct devices *devices, enum device_kind kind);

#endif
