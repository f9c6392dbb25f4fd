#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "shared/base/error.hpp"
#include "shared/base/keyed.hpp"
#include "shared/journal/bulk/copy.hpp"

// The encoding by position, for commands and for what running processes tell each other. Numbers are
// little-endian and as wide as their type. Strings, byte spans and vectors follow a 32-bit count. A struct is
// the members that its `fields` ties, in that order. Nothing is padded, so equal values have equal bytes.
namespace stint::journal {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::span<const std::byte>;

inline Bytes view_bytes(std::string_view text) { return std::as_bytes(std::span(text)); }
inline std::string_view view_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// For input that no client wrote.
[[noreturn]] inline void reject(std::string_view what) {
  fail(ExitCode::storage, "The program's journal is damaged: {}.", what);
}

template <typename T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;
template <typename T>
concept Composite = requires(T& value) { T::fields(value); };

// Without a place to write to, it only counts.
class Encoder {
 public:
  explicit Encoder(std::byte* to = nullptr, ReadBy reader = ReadBy::host) : to_(to), reader_(reader) {}

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  void put(Number auto value) { put_raw(&value, sizeof value); }
  void put(Bytes value) {
    put(static_cast<std::uint32_t>(value.size()));
    put_raw(value.data(), value.size());
  }
  void put(const std::string& value) { put(view_bytes(value)); }
  template <Number T, std::size_t count>
  void put(const std::array<T, count>& values) {
    put_raw(values.data(), sizeof values);
  }
  template <typename T>
  void put(const std::vector<T>& values) {
    put(static_cast<std::uint32_t>(values.size()));
    for (const auto& value : values) put(value);
  }
  template <typename T>
  void put(Keyed<T> member) {
    put(member.value);
  }
  template <Composite T>
  void put(const T& value) {
    std::apply([&](const auto&... field) { (put(field), ...); }, T::fields(value));
  }

 private:
  void put_raw(const void* from, std::size_t bytes) {
    if (to_ != nullptr && from != nullptr) bulk_copy(to_ + bytes_, from, bytes, reader_);
    bytes_ += bytes;
  }

  std::byte* to_;
  ReadBy reader_;
  std::size_t bytes_ = 0;
};

// Takes any input, even one that changes meanwhile, since it reads each byte once. Byte spans point into it.
class Decoder {
 public:
  static constexpr int most_depth = 64;

  explicit Decoder(Bytes from) : rest_(from) {}

  [[nodiscard]] bool is_done() const { return rest_.empty(); }
  Bytes take(std::size_t bytes) {
    if (bytes > rest_.size()) reject("a record is cut short");
    const auto taken = rest_.first(bytes);
    rest_ = rest_.subspan(bytes);
    return taken;
  }
  std::uint32_t count() {
    std::uint32_t value = 0;
    get(value);
    return value;
  }
  Bytes part() { return take(count()); }

  void get(Number auto& value) { std::memcpy(&value, take(sizeof value).data(), sizeof value); }
  void get(bool& value) { value = take(1)[0] != std::byte{0}; }
  void get(Bytes& value) { value = part(); }
  void get(std::string& value) { value = view_text(part()); }
  template <Number T, std::size_t size>
  void get(std::array<T, size>& values) {
    std::memcpy(values.data(), take(sizeof values).data(), sizeof values);
  }
  template <typename T>
  void get(std::vector<T>& values) {
    if (++depth_ > most_depth) reject("lists are nested too deeply");
    values.clear();
    // The vector grows with what is really there, so a false count cannot take all memory.
    for (auto left = count(); left > 0; --left) get(values.emplace_back());
    --depth_;
  }
  template <typename T>
  void get(Keyed<T> member) {
    get(member.value);
  }
  template <Composite T>
  void get(T& value) {
    std::apply([&](auto&&... field) { (get(field), ...); }, T::fields(value));
  }

 private:
  Bytes rest_;
  int depth_ = 0;
};

template <typename T>
std::size_t encoded_size(const T& value) {
  Encoder counter;
  counter.put(value);
  return counter.bytes();
}

template <typename T>
std::string encode(const T& value) {
  std::string text(encoded_size(value), '\0');
  Encoder(reinterpret_cast<std::byte*>(text.data())).put(value);
  return text;
}

template <typename T>
void decode_into(Bytes bytes, T& value) {
  Decoder decoder(bytes);
  decoder.get(value);
  if (!decoder.is_done()) reject("a record is too long");
}

template <typename T>
T decode(std::string_view text) {
  T value{};
  decode_into(view_bytes(text), value);
  return value;
}

}  // namespace stint::journal
