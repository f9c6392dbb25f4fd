#pragma once

#include <string>
#include <string_view>

#include "shared/journal/binary.hpp"

// The encoding by named keys, for structs that outlast a release. It is not JSON, because the client has none
// and because sources and binaries are large. docs/contributors/formats.md describes it.
//
// Never change or reuse a key, or its type. A reader ignores a key that it does not know, and a member whose
// key is absent keeps its initial value. That value must mean what older files meant, and must never change.
namespace stint::journal {

constexpr std::string_view named_mark = "STNTKEYS";

// Appends a 32-bit length, and then what `fill` appends.
void put_part(std::string& out, const auto& fill) {
  const auto start = out.append(sizeof(std::uint32_t), '\0').size();
  fill();
  if (out.size() - start > UINT32_MAX) fail(ExitCode::storage, "A context's programs take more than 4 GiB.");
  const auto length = static_cast<std::uint32_t>(out.size() - start);
  std::memcpy(&out[start - sizeof length], &length, sizeof length);
}

template <typename T>
void put_named(std::string& out, const T& value) {
  if constexpr (Composite<T>) {
    const auto put = [&](auto member) {
      put_part(out, [&] { out += member.key; });
      put_part(out, [&] { put_named(out, member.value); });
    };
    std::apply([&](auto... members) { (put(members), ...); }, T::fields(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    out += value;
  } else if constexpr (requires(T list) { list.emplace_back(); }) {
    for (const auto& item : value) put_part(out, [&] { put_named(out, item); });
  } else {
    out += journal::encode(value);
  }
}

template <typename T>
void get_named(Bytes bytes, T& value, int depth = 0) {
  if (depth > 3 * Decoder::most_depth) reject("lists are nested too deeply");
  if constexpr (Composite<T>) {
    for (Decoder parts(bytes); !parts.is_done();) {
      const auto key = view_text(parts.part());
      const auto part = parts.part();
      const auto get = [&](auto member) {
        if (member.key == key) get_named(part, member.value, depth + 1);
      };
      std::apply([&](auto... members) { (get(members), ...); }, T::fields(value));
    }
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = view_text(bytes);
  } else if constexpr (requires { value.emplace_back(); }) {
    value.clear();
    for (Decoder parts(bytes); !parts.is_done();) get_named(parts.part(), value.emplace_back(), depth + 1);
  } else {
    decode_into(bytes, value);
  }
}

template <typename T>
std::string encode_named(const T& value) {
  std::string out(named_mark);
  put_named(out, value);
  return out;
}

// Format 1 stored structs by position. This gives one its keys, by the name of its layout in format_1.cpp.
std::string from_format_1(std::string_view stored, std::string_view layout);

// Text without the mark is of format 1. Damage is a storage error.
template <typename T>
T decode_named(std::string_view text, std::string_view layout_in_format_1) {
  if (!text.starts_with(named_mark)) return decode_named<T>(from_format_1(text, layout_in_format_1), {});
  T value{};
  get_named(view_bytes(text.substr(named_mark.size())), value);
  return value;
}

}  // namespace stint::journal
