/* The checks that read NVML. */
#pragma once

#include "device/nvml/api.h"
#include "healthcheck/device_check.h"

#define ADVICE_TO_RESET                                                                            \
    "reset the GPU (nvidia-smi -r) or reboot; if it comes back, replace the card"

/* True for NVML_OK. Otherwise reports that the check could not be made, or that the card is bad. */
bool nvidia_read_ok(struct device_check *checker, nvml_result result);

/* The status for a fault that breaks only traffic between GPUs. */
enum check_status nvidia_status_of_link(const struct device_check *checker);

/* Each reports under the current check. */
void nvidia_check_occupancy(struct device_check *checker, const struct nvml_device *device);
void nvidia_check_inforom(struct device_check *checker, const struct nvml_device *device);
void nvidia_check_ecc(struct device_check *checker, const struct nvml_device *device);
void nvidia_check_remapping(struct device_check *checker, const struct nvml_device *device);
void nvidia_check_recovery(struct device_check *checker, const struct nvml_device *device);
void nvidia_check_throttling(struct device_check *checker, const struct nvml_device *device);
void nvidia_check_clocks(struct device_check *checker, const struct nvml_device *device);
void nvidia_check_fabric(struct device_check *checker, const struct nvml_device *device);
void nvidia_check_pcie(struct device_check *checker, const struct nvml_device *device);
void nvidia_check_nvlink(struct device_check *checker, const struct nvml_device *device);
void nvidia_check_xids(struct device_check *checker, const struct nvml_device *device);

/* How many processes have it open; -1 if NVML does not say. */
int nvidia_count_processes(const struct nvml_device *device);

/* Such as "in progress"; NULL for a card that is on no fabric, or does not say. */
const char *nvidia_fabric_state(struct arena *arena, void *card);

enum { XID_CONTAINED_ERROR = 94 };

/* The Xid in a line of the kernel's log, for the card at a `slot` such as 0000:1b:00; or 0. */
unsigned nvidia_xid_in(const char *line, const char *slot);

/* Reports a new Xid, unless it is one that applications cause. */
void nvidia_report_xid(struct device_check *checker, unsigned xid);

void nvidia_watch(struct device_check *checker);
void nvidia_poll(struct device_check *checker);
