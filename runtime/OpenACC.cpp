// The routines of openacc.h that are not inline. OpenACC's data is mapped as
// OpenMP's is.

#include "kfe/openacc/openacc.h"
#include "runtime/DataRoutines.h"
#include "runtime/Locking.h"
#include "runtime/support/Settings.h"
#include <cstring>

using namespace kfe::runtime;

static thread_local int DefaultQueue = 0;

/// The caller may be untracked, so what is no longer mapped cannot stay.
static void unmap(kfe_data_action Action, kfe_direction Way, const void *Begin,
                  size_t Bytes) {
  applyToData(Action, Way, Begin, Bytes);
  kfe_leave(/*keeps_hidden=*/true);
}

static bool hasDevice() { return settings().Offload != OffloadMode::Off; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

void *omp_target_alloc(size_t Bytes, int);
void omp_target_free(void *Block, int);
int omp_target_memcpy(void *To, const void *From, size_t Bytes, size_t ToOffset,
                      size_t FromOffset, int, int);

int acc_get_num_devices(acc_device_t Type) {
  return Type == acc_device_host || (Type != acc_device_none && hasDevice());
}

acc_device_t acc_get_device_type() {
  return hasDevice() && !ThisThread.WantsHost ? acc_device_opencl
                                              : acc_device_host;
}

void acc_set_device_type(acc_device_t Type) {
  if (Type != acc_device_none && Type != acc_device_current)
    ThisThread.WantsHost = Type == acc_device_host;
}

/// For `set device_type(Name)`.
void kfe_acc_set_device_type(const char *Name) {
  ThisThread.WantsHost = std::strcmp(Name, "host") == 0;
}

int acc_get_device_num(acc_device_t) { return 0; }
void acc_set_device_num(int, acc_device_t Type) { acc_set_device_type(Type); }

// The specification's answers for a property that is not known.
size_t acc_get_property(int, acc_device_t, acc_device_property_t) { return 0; }
const char *acc_get_property_string(int, acc_device_t Type,
                                    acc_device_property_t Property) {
  if (Property != acc_property_name)
    return nullptr;
  return Type == acc_device_host ? "host" : "OpenCL";
}

int acc_get_default_async() { return DefaultQueue; }
void acc_set_default_async(int Queue) {
  if (Queue != acc_async_noval)
    DefaultQueue = Queue == acc_async_default ? 0 : Queue;
}

void *acc_malloc(size_t Bytes) { return omp_target_alloc(Bytes, 0); }
void acc_free(void *Device) { omp_target_free(Device, 0); }
void acc_memcpy_device(void *To, void *From, size_t Bytes) {
  omp_target_memcpy(To, From, Bytes, 0, 0, 0, 0);
}

void *acc_copyin(void *Host, size_t Bytes) {
  applyToData(KFE_DATA_MAP, KFE_IN, Host, Bytes);
  return Host;
}
void acc_copyout(void *Host, size_t Bytes) {
  unmap(KFE_DATA_UNMAP, KFE_OUT, Host, Bytes);
}
void acc_copyout_finalize(void *Host, size_t Bytes) {
  unmap(KFE_DATA_DELETE, KFE_OUT, Host, Bytes);
}
void acc_delete(void *Host, size_t Bytes) {
  unmap(KFE_DATA_UNMAP, KFE_SCRATCH, Host, Bytes);
}
void acc_delete_finalize(void *Host, size_t Bytes) {
  unmap(KFE_DATA_DELETE, KFE_SCRATCH, Host, Bytes);
}
void acc_update_device(void *Host, size_t Bytes) {
  applyToData(KFE_DATA_MAP_TO, KFE_IN, Host, Bytes);
}
void acc_update_self(void *Host, size_t Bytes) {
  applyToData(KFE_DATA_MAP_FROM, KFE_OUT, Host, Bytes);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
