/* A node's GPUs and fabric cards. Only the PCI address is a device's identity. */
#ifndef RANKTOP_MACHINE_DEVICES_H
#define RANKTOP_MACHINE_DEVICES_H

#include "machine/cpus.h"
#include "protocol/message.h"
#include "util/saved.h"

enum { MAX_DEVICES = 64 };
typedef uint64_t device_set; /* bit N is the node's Nth */

static inline device_set device_set_below(size_t count)
{
    return count < MAX_DEVICES ? ((device_set)1 << count) - 1 : ~(device_set)0;
}

enum device_kind { DEVICE_GPU, DEVICE_NIC };
enum { VENDOR_AMD = 0x1002, VENDOR_NVIDIA = 0x10de, VENDOR_INTEL = 0x8086 };

struct device {
    enum device_kind kind SAVED_IN(DEVICE_GPU, DEVICE_NIC);
    char address[20] SAVED;
    char name[24] SAVED;  /* "gpu0", by PCI order; "mlx5_0" */
    char model[48] SAVED; /* failing a name, "1002:7408" */
    char file[24] SAVED;  /* in /dev: "nvidia3", "uverbs0"; or empty */
    unsigned class, vendor, product SAVED_IN(0, UINT_MAX);
    long kfd_id SAVED_IN(0, LONG_MAX); /* or 0 */
    /* With a `kfd_id`: how many GPUs come before it in KFD's nodes. */
    int kfd_index SAVED_IN(0, INT_MAX);
    hwloc_bitmap_t cpus SAVED; /* near it; empty if that is unknown */
    bool is_active SAVED;      /* a NIC's port */
    bool is_divided SAVED;     /* by MIG or partitions, so that sharing it is meant */
    float lane_speed, lanes SAVED_IN(0, MOST_REAL); /* of PCIe, as last read: GT/s; or 0 */
    float port_rate SAVED_IN(0, MOST_REAL);         /* Gb/s while it is active, or 0 */
    float pcie_rate SAVED_IN(0, MOST_REAL); /* Gb/s, read when it had to be at full speed; or 0 */

    float busy SAVED_IN(0, 100);                /* percent; NAN unless it is measured */
    double used, memory SAVED_IN(0, MOST_REAL); /* bytes; likewise */
    int64_t measured_ms SAVED_IN(0, MOST_TIME); /* ago */
    int64_t idle_ms SAVED_IN(0, MOST_TIME);     /* for which it has been at about 0% */
};

/* Zeroed is empty. GPUs come first, and each kind by address. */
struct devices {
    struct device *items SAVED_LIST(count, MAX_DEVICES);
    size_t count;
    size_t gpu_count SAVED_IN(0, MAX_DEVICES);
};

/* Take in a list of device facts. What was measured of a device that stays is kept. */
void devices_set(struct devices *devices, const struct strings *facts);
void devices_clear(struct devices *devices);
/* The address may be spelled as by nvidia-smi, and be followed by other text. NULL if there is
 * none. */
struct device *devices_at(const struct devices *devices, const char *address);
float device_pcie_now(const struct device *device); /* the raw rate in Gb/s, or 0 */
float device_link_now(const struct device *device); /* the lower of that and the port's */
/* Whether its place is known, and is none of those CPUs. */
bool device_is_far(const struct device *device, hwloc_const_bitmap_t cpus);
/* "2 x A100, 1 x T4", or "none". */
struct label devices_text(const struct devices *devices, enum device_kind kind);

#endif
