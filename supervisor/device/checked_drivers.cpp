#include "supervisor/device/checked_drivers.hpp"

#include <set>

#include "shared/base/checksum.hpp"
#include "shared/base/mutex.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/report/version.hpp"

namespace stint {
namespace {

struct UnstoredPasses {
  Mutex mutex;  // This also keeps two threads from writing one file.
  std::set<Path> files STINT_GUARDED_BY(mutex);
};

UnstoredPasses& unstored_passes() {
  static UnstoredPasses passes;
  return passes;
}

Path file_of_pass(const CheckedDriver& driver) {
  return user_state_folder() / "drivers" / (checksum_text(checksum(bytes_of(encode(driver)))) + ".stint");
}

}  // namespace

CheckedDriver driver_of(const report::Devices& listed, std::size_t number) {
  const DeviceInfo& device = listed.devices.at(number);
  return {device.platform, device.name, device.driver, std::string(stint_version()), listed.own_kernels};
}

bool has_passed_check(const CheckedDriver& driver) {
  // Under `stint exec` the driver is Stint itself, which has checked the real one.
  if (driver.driver.find("(Stint ") != std::string::npos) return true;
  const Path file = file_of_pass(driver);
  const Lock lock(unstored_passes().mutex);
  return unstored_passes().files.contains(file) || try_read_sealed<CheckedDriver>(file) == driver;
}

bool remember_pass(const CheckedDriver& driver) {
  const Path file = file_of_pass(driver);
  const Lock lock(unstored_passes().mutex);
  try {
    make_folder(file.parent_path());
    write_sealed(file, driver, Durability::unflushed);
    return true;
  } catch (const std::runtime_error&) {
    unstored_passes().files.insert(file);
    // Another process may have been storing the same pass.
    return try_read_sealed<CheckedDriver>(file) == driver;
  }
}

void forget_pass(const CheckedDriver& driver) { remove_file(file_of_pass(driver)); }

}  // namespace stint
