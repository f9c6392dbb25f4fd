#include "supervisor/device/long_kernels.hpp"

#include "shared/base/list_of.hpp"
#include "shared/base/mutex.hpp"
#include "shared/format/user_state.hpp"
#include "shared/store/sealed_file.hpp"

namespace stint {
namespace {

Path long_kernels_file() { return user_state_folder() / "long-kernels.stint"; }

KnownLongKernels read_long_kernels() {
  return try_read_sealed<KnownLongKernels>(long_kernels_file()).value_or(KnownLongKernels());
}

}  // namespace

std::vector<LongKernel> remembered_long_kernels() {
  return list_of(read_long_kernels().keys, [](std::uint64_t key) { return LongKernel{key}; });
}

bool remember_long_kernel(std::uint64_t key) {
  constexpr std::size_t most_kernels = 256;
  static Mutex mutex;
  const Lock lock(mutex);
  KnownLongKernels known = read_long_kernels();
  std::erase(known.keys, key);
  known.keys.push_back(key);
  if (known.keys.size() > most_kernels) known.keys.erase(known.keys.begin());
  try {
    make_folder(user_state_folder());
    write_sealed(long_kernels_file(), known, Durability::unflushed);
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace stint
