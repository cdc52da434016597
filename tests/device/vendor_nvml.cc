// device/nvml/api.h beside the toolkit's nvml.h.
#define NVML_NO_UNVERSIONED_FUNC_DEFS // which also declares the older versions
#include <nvml.h>

#include "device/nvml/api.h"
#include "tests/device/vendor_compare.hpp"

CONSTANT(NVML_OK, NVML_SUCCESS);
CONSTANT(NVML_BAD_ARGUMENT, NVML_ERROR_INVALID_ARGUMENT);
CONSTANT(NVML_UNSUPPORTED, NVML_ERROR_NOT_SUPPORTED);
CONSTANT(NVML_NO_PERMISSION, NVML_ERROR_NO_PERMISSION);
CONSTANT(NVML_NOT_FOUND, NVML_ERROR_NOT_FOUND);
CONSTANT(NVML_TOO_SMALL, NVML_ERROR_INSUFFICIENT_SIZE);
CONSTANT(NVML_NO_POWER, NVML_ERROR_INSUFFICIENT_POWER);
CONSTANT(NVML_NO_DRIVER, NVML_ERROR_DRIVER_NOT_LOADED);
CONSTANT(NVML_TIMED_OUT, NVML_ERROR_TIMEOUT);
CONSTANT(NVML_BAD_INTERRUPTS, NVML_ERROR_IRQ_ISSUE);
CONSTANT(NVML_NO_FUNCTION, NVML_ERROR_FUNCTION_NOT_FOUND);
CONSTANT(NVML_BAD_INFOROM, NVML_ERROR_CORRUPTED_INFOROM);
CONSTANT(NVML_LOST, NVML_ERROR_GPU_IS_LOST);
CONSTANT(NVML_NEEDS_RESET, NVML_ERROR_RESET_REQUIRED);
CONSTANT(NVML_BLOCKED, NVML_ERROR_OPERATING_SYSTEM);
CONSTANT(NVML_WRONG_VERSION, NVML_ERROR_LIB_RM_VERSION_MISMATCH);

CONSTANT(NVML_ERRORS_CORRECTED, NVML_MEMORY_ERROR_TYPE_CORRECTED);
CONSTANT(NVML_ERRORS_UNCORRECTED, NVML_MEMORY_ERROR_TYPE_UNCORRECTED);
CONSTANT(NVML_SINCE_DRIVER_LOADED, NVML_VOLATILE_ECC);
CONSTANT(NVML_RETIRED_FOR_SINGLE_BITS, NVML_PAGE_RETIREMENT_CAUSE_MULTIPLE_SINGLE_BIT_ECC_ERRORS);
CONSTANT(NVML_RETIRED_FOR_DOUBLE_BITS, NVML_PAGE_RETIREMENT_CAUSE_DOUBLE_BIT_ECC_ERROR);

CONSTANT(NVML_FIELD_LINK_COUNT, NVML_FI_DEV_NVLINK_LINK_COUNT);
CONSTANT(NVML_FIELD_RECOVERY_ACTION, NVML_FI_DEV_GET_GPU_RECOVERY_ACTION);

CONSTANT(NVML_RECOVERY_NONE, NVML_GPU_RECOVERY_ACTION_NONE);
CONSTANT(NVML_RECOVERY_RESET, NVML_GPU_RECOVERY_ACTION_GPU_RESET);
CONSTANT(NVML_RECOVERY_REBOOT, NVML_GPU_RECOVERY_ACTION_NODE_REBOOT);
CONSTANT(NVML_RECOVERY_DRAIN_PEERS, NVML_GPU_RECOVERY_ACTION_DRAIN_P2P);
CONSTANT(NVML_RECOVERY_DRAIN_AND_RESET, NVML_GPU_RECOVERY_ACTION_DRAIN_AND_RESET);

CONSTANT(NVML_SLOWED_BY_HARDWARE, nvmlClocksThrottleReasonHwSlowdown);
CONSTANT(NVML_SLOWED_BY_DRIVER_FOR_HEAT, nvmlClocksEventReasonSwThermalSlowdown);
CONSTANT(NVML_SLOWED_FOR_HEAT, nvmlClocksThrottleReasonHwThermalSlowdown);
CONSTANT(NVML_SLOWED_BY_POWER_BRAKE, nvmlClocksThrottleReasonHwPowerBrakeSlowdown);

CONSTANT(NVML_FABRIC_NONE, NVML_GPU_FABRIC_STATE_NOT_SUPPORTED);
CONSTANT(NVML_FABRIC_NOT_STARTED, NVML_GPU_FABRIC_STATE_NOT_STARTED);
CONSTANT(NVML_FABRIC_IN_PROGRESS, NVML_GPU_FABRIC_STATE_IN_PROGRESS);
CONSTANT(NVML_FABRIC_DONE, NVML_GPU_FABRIC_STATE_COMPLETED);

CONSTANT(NVML_EVENT_XID, nvmlEventTypeXidCriticalError);

static_assert(NVML_VERSION_OF(nvml_memory, 2) == nvmlMemory_v2);
static_assert(NVML_VERSION_OF(nvml_fabric, 2) == nvmlGpuFabricInfo_v2);

STRUCT(nvml_memory, nvmlMemory_v2_t);
MEMBER(nvml_memory, version, nvmlMemory_v2_t, version);
MEMBER(nvml_memory, total, nvmlMemory_v2_t, total);
MEMBER(nvml_memory, reserved, nvmlMemory_v2_t, reserved);
MEMBER(nvml_memory, free, nvmlMemory_v2_t, free);
MEMBER(nvml_memory, used, nvmlMemory_v2_t, used);

STRUCT(nvml_field, nvmlFieldValue_t);
MEMBER(nvml_field, id, nvmlFieldValue_t, fieldId);
MEMBER(nvml_field, scope, nvmlFieldValue_t, scopeId);
MEMBER(nvml_field, time, nvmlFieldValue_t, timestamp);
MEMBER(nvml_field, latency, nvmlFieldValue_t, latencyUsec);
MEMBER(nvml_field, type, nvmlFieldValue_t, valueType);
MEMBER(nvml_field, result, nvmlFieldValue_t, nvmlReturn);
MEMBER(nvml_field, value, nvmlFieldValue_t, value);

STRUCT(nvml_fabric, nvmlGpuFabricInfo_v2_t);
MEMBER(nvml_fabric, version, nvmlGpuFabricInfo_v2_t, version);
MEMBER(nvml_fabric, cluster, nvmlGpuFabricInfo_v2_t, clusterUuid);
MEMBER(nvml_fabric, status, nvmlGpuFabricInfo_v2_t, status);
MEMBER(nvml_fabric, clique, nvmlGpuFabricInfo_v2_t, cliqueId);
MEMBER(nvml_fabric, state, nvmlGpuFabricInfo_v2_t, state);
MEMBER(nvml_fabric, health, nvmlGpuFabricInfo_v2_t, healthMask);
// The call takes the newest version's type, and goes by the version that is set.
template <>
constexpr bool is_twin<nvml_fabric, nvmlGpuFabricInfoV_t> = true;

STRUCT(nvml_event, nvmlEventData_t);
MEMBER(nvml_event, device, nvmlEventData_t, device);
MEMBER(nvml_event, type, nvmlEventData_t, eventType);
MEMBER(nvml_event, xid, nvmlEventData_t, eventData);
MEMBER(nvml_event, gpu_instance, nvmlEventData_t, gpuInstanceId);
MEMBER(nvml_event, compute_instance, nvmlEventData_t, computeInstanceId);
