#include "shared/platform/machine/shared_region.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shared/base/error.hpp"
#include "shared/platform/posix/descriptor.hpp"
#include "shared/platform/shared_file.hpp"

namespace stint {
namespace {

// With these, nobody can cut a region short under those who have mapped it.
constexpr int region_seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL;

// A view would take much of a limited address space.
bool has_limited_addresses() { return address_space_limit() != RLIM_INFINITY; }

bool is_region_at(const struct stat& status, const RegionAddress& address) {
  return S_ISREG(status.st_mode) && status.st_dev == address.volume && status.st_ino == address.identity &&
         static_cast<std::uint64_t>(status.st_size) == address.bytes;
}

}  // namespace

std::unique_ptr<SharedRegion> SharedRegion::try_make(std::uint64_t bytes) {
  if (bytes > file_size_limit() || has_limited_addresses()) return nullptr;
  File file("shared memory", ::memfd_create("stint", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  const int descriptor = descriptor_of(file);
  struct stat status {};
  if (descriptor < 0 || ::fchmod(descriptor, 0600) != 0 ||
      ::ftruncate(descriptor, static_cast<off_t>(bytes)) != 0 ||
      ::fcntl(descriptor, F_ADD_SEALS, region_seals) != 0 || ::fstat(descriptor, &status) != 0)
    return nullptr;
  const RegionAddress address{static_cast<std::uint32_t>(::getpid()), descriptor, status.st_dev,
                              status.st_ino, bytes};
  return std::make_unique<SharedRegion>(std::move(file), address);
}

std::unique_ptr<RegionView> RegionView::try_open(const RegionAddress& address) {
  // In another namespace, these numbers may name any file. So it is looked at before it is opened, and again
  // after.
  const auto path = fmt::format("/proc/{}/fd/{}", address.process, address.descriptor);
  struct stat status {};
  if (has_limited_addresses() || ::stat(path.c_str(), &status) != 0 || !is_region_at(status, address))
    return nullptr;
  try {
    const File file = open_beside_program(path, 0);
    if (::fstat(descriptor_of(file), &status) != 0 || !is_region_at(status, address)) return nullptr;
    if (const int seals = ::fcntl(descriptor_of(file), F_GET_SEALS);
        seals < 0 || (seals & region_seals) != region_seals)
      return nullptr;
    void* start = ::mmap(nullptr, address.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_of(file), 0);
    if (start == MAP_FAILED) return nullptr;
    ::madvise(start, address.bytes, MADV_DONTFORK);
    ::madvise(start, address.bytes, MADV_DONTDUMP);
    return std::make_unique<RegionView>(std::span(static_cast<std::byte*>(start), address.bytes));
  } catch (const Error&) {
    return nullptr;
  }
}

RegionView::~RegionView() {
  if (!retains_addresses_) {
    ::munmap(bytes_.data(), bytes_.size());
    return;
  }
  static_cast<void>(::mmap(bytes_.data(), bytes_.size(), PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0));
}

// Before Linux 5.14 this is unknown, and each page then comes at its first use.
bool RegionView::try_populate(std::span<std::byte> part) {
  return ::madvise(part.data(), part.size(), MADV_POPULATE_WRITE) == 0 || errno == EINVAL;
}

}  // namespace stint
