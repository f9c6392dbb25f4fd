#pragma once

#include <optional>

#include "shared/base/vocabulary.hpp"
#include "shared/plan/plan.hpp"
#include "shared/slicing/device_info.hpp"
#include "supervisor/job/job_file/job.hpp"

namespace stint {

// Returns nothing for a parameter that is no image, or one of a kind that a job cannot give.
std::optional<ImageUse::Kind> image_kind(const ParameterInfo& parameter);
inline bool is_sampler(const ParameterInfo& parameter) { return parameter.type_name == "sampler_t"; }

// Tells which of the families of read_image and write_image functions a source may call. Each family gives
// undefined values for the images of another, with no error.
struct ImageFunctions {
  explicit ImageFunctions(const Vocabulary& words);

  bool of_floats;
  bool of_signed;
  bool of_unsigned;
};

// Notes in the plan's buffers how the stage takes them as images, and refuses those that cannot be.
void bind_images(const Job& job, const Stage& stage, const KernelInfo& kernel, const Vocabulary& words,
                 Plan& plan);

Sampler read_sampler(const Entry& entry);
std::string to_text(const Sampler& sampler);

}  // namespace stint
