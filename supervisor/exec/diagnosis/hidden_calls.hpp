#pragma once

#include <map>

#include "shared/journal/meeting_place.hpp"
#include "supervisor/report/monitor.hpp"

namespace stint {

// Tells the user, once for each feature that Stint hides, that the program has tried to use it.
class HiddenCalls {
 public:
  void attend(const journal::MeetingPlace& place, const std::string& program, Monitor& monitor) {
    std::erase_if(untold_, [&](const auto& feature) {
      if (!place.was_used(feature.first)) return false;
      monitor.warning(
          fmt::format("{} has asked for {}, which Stint does not offer, so that call has failed.\n"
                      "If the program has another way, choose that. Otherwise it cannot run under Stint.",
                      program, feature.second));
      return true;
    });
  }

 private:
  using Feature = journal::HiddenFeature;
  std::map<Feature, const char*> untold_{{Feature::spir_v, "kernels from SPIR-V"},
                                         {Feature::shared_virtual_memory, "shared virtual memory"},
                                         {Feature::pipes, "a pipe"},
                                         {Feature::other_kernels, "built-in or native kernels"},
                                         {Feature::sub_devices, "sub-devices"},
                                         {Feature::graphics, "memory that is shared with OpenGL"}};
};

}  // namespace stint
