#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "shared/base/units.hpp"

// These functions write a struct as one line of JSON, and read it back. Each type that is sent or stored is
// instantiated where its keys are listed, which keeps the JSON library out of every other file.
namespace stint {

// A file is written in the lowest version that describes it. Add a version for anything that an older Stint
// would misread.
constexpr std::uint32_t format_version = 1;
// An older Stint would take a changed run for the unchanged job, so its checkpoints have this version.
constexpr std::uint32_t changed_run_version = 2;
// A program's run has this version since its structs are stored by named keys.
constexpr std::uint32_t program_run_version = 3;
// An older Stint would start the stopped work-items of a checkpoint again.
constexpr std::uint32_t stopped_items_version = 4;
// An older Stint would look in the slot for a payload that has a file of its own.
constexpr std::uint32_t payload_files_version = 5;
constexpr std::uint32_t newest_format_version = payload_files_version;
// This is the version of a sealed file that holds a T.
template <typename T>
constexpr std::uint32_t format_version_of = format_version;

template <typename T>
std::string encode(const T& value);

// Text that is not a T is a storage error that names `source`.
template <typename T>
T decode(std::string_view text, const std::string& source);

// Throws an error that names the file if a newer Stint wrote it.
void require_known_format(const Path& file, std::uint64_t version);

}  // namespace stint
