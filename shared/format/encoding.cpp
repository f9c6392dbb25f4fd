#include "shared/format/encoding.hpp"

#include <boost/algorithm/hex.hpp>
#include <boost/nowide/utf/convert.hpp>

#include "shared/format/fields.hpp"

namespace stint {
namespace {

Json with_each_string(const Json& json, std::string (*change)(const std::string&)) {
  if (json.is_string()) return change(json.get<std::string>());
  if (!json.is_structured()) return json;
  Json changed(json.type());
  for (const auto& item : json.items()) {
    auto value = with_each_string(item.value(), change);
    if (json.is_array()) {
      changed.push_back(std::move(value));
    } else {
      changed[change(item.key())] = std::move(value);
    }
  }
  return changed;
}

std::string escaped_bytes(const std::string& text) {
  const bool is_utf8 =
      boost::nowide::utf::convert_string<char>(text.data(), text.data() + text.size()) == text;
  return is_utf8 ? text : '\0' + boost::algorithm::hex(text);
}

std::string unescaped_bytes(const std::string& text) {
  return text.starts_with('\0') ? boost::algorithm::unhex(text.substr(1)) : text;
}

}  // namespace

std::string exact_json_line(const Json& json) {
  try {
    return json.dump();
  } catch (const Json::type_error&) {
    return with_each_string(json, escaped_bytes).dump();
  }
}

Json parse_exact_json(std::string_view text) {
  Json json = Json::parse(text);
  if (text.find("\"\\u0000") == std::string_view::npos) return json;
  return with_each_string(json, unescaped_bytes);
}

void Fields::others(std::string& text) {
  if (in_ != nullptr) {
    Json rest;
    for (const auto& item : in_->items()) {
      if (std::ranges::count(named_, item.key()) == 0) rest[item.key()] = item.value();
    }
    text = rest.empty() ? "" : exact_json_line(rest);
  } else if (!text.empty()) {
    out_->update(parse_exact_json(text));
  }
}

void require_known_format(const Path& file, std::uint64_t version) {
  if (version > newest_format_version) {
    refuse("{} has format version {}, and this Stint knows versions up to {}.\nOpen it with a newer Stint.",
           to_text(file), version, newest_format_version);
  }
}

}  // namespace stint
