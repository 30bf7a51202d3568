// OpenMP's routines for device memory, which libomp lacks. Such memory is a
// block of the host's that is mapped until it is freed, so its copy on the
// device comes back only if these routines ask for it.

#include "runtime/DataRoutines.h"
#include <cstdlib>
#include <cstring>

extern "C" {

void *omp_target_alloc(size_t Bytes, int) {
  void *Block = Bytes ? std::malloc(Bytes) : nullptr;
  if (Block) {
    kfe_touch(Block, Bytes, KFE_TOUCH_OVERWRITE);
    kfe::runtime::applyToData(KFE_DATA_MAP, KFE_IN, Block, Bytes);
  }
  return Block;
}

void omp_target_free(void *Block, int) {
  kfe_release(Block, 0, KFE_RELEASE_FREE);
  std::free(Block);
}

int omp_target_memcpy(void *To, const void *From, size_t Bytes, size_t ToOffset,
                      size_t FromOffset, int, int) {
  if (!To || !From)
    return Bytes != 0;
  char *Target = static_cast<char *>(To) + ToOffset;
  const char *Source = static_cast<const char *>(From) + FromOffset;
  kfe_touch(Source, Bytes, KFE_TOUCH_READ);
  kfe_touch(Target, Bytes, KFE_TOUCH_OVERWRITE);
  std::memmove(Target, Source, Bytes);
  return 0;
}

// A device address is the host's, as on the initial device.
int omp_target_is_present(const void *, int) { return 1; }
int omp_target_is_accessible(const void *, size_t, int) { return 1; }
void *omp_get_mapped_ptr(const void *Host, int) {
  return const_cast<void *>(Host);
}
}
