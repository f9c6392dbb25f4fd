#pragma once

#include <map>
#include <optional>
#include <string>

#include "shared/base/non_finite.hpp"
#include "shared/format/checkpoint.hpp"
#include "shared/plan/plan.hpp"

namespace stint {

// Lists the files in results/ with their checksums. A row file's data has checksums of its own, so only its
// header is covered here.
struct Manifest {
  struct Covered {
    std::uint64_t file_bytes = 0;
    std::uint64_t covered_bytes = 0;
    std::uint64_t checksum = 0;
    NonFinite non_finite;  // This counts over all of the data.
  };
  std::string fingerprint;
  std::map<std::string, Covered> files;
  // The results were made from the checkpoint that had this header. A run with tiles or shards has none.
  std::optional<Checkpoint> last_checkpoint;
};

// Unlike Plan::fingerprint, this fingerprint covers the merge rules.
std::string results_fingerprint(Plan plan);

}  // namespace stint
