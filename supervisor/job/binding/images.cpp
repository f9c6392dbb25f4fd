#include "supervisor/job/binding/images.hpp"

#include "shared/base/letter_case.hpp"

namespace stint {
namespace {

// These are in the order of Sampler::Address.
constexpr std::array address_names{"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"};

bool may_call_image_function(const Vocabulary& words, const std::string& suffix) {
  return words.may_form("read_image" + suffix) || words.may_form("write_image" + suffix);
}

// Says why the buffer cannot be such an image, or nothing.
std::string image_misfit(const Buffer& buffer, const ImageKindTraits& kind) {
  if (buffer.tiled) return "is tiled, and an image cannot be.\nTake it out of [tiles], or pass a pointer.";
  if (traits(buffer.type).bytes == 8) {
    return fmt::format("holds {}, which no image does.\nSet type = \"{}\" in [buffers.{}].",
                       traits(buffer.type).name, traits(buffer.type).kind == 'f' ? "float" : "int",
                       buffer.name);
  }
  const auto channels = buffer.shape.size() == kind.dimensions       ? 1
                        : buffer.shape.size() == kind.dimensions + 1 ? buffer.shape.back()
                                                                     : 0;
  if (channels == 1 || channels == 2 || channels == 4) return "";
  return fmt::format("has the shape {0}.\nGive it [{1}], or [{1}, channels] with 2 or 4 channels.{2}",
                     to_text(buffer.shape), kind.extents,
                     buffer.format == FileFormat::png ? " With format = \"rgba\", every PNG has 4." : "");
}

// The vocabulary never misses a function, so this guesses nothing: where the source allows both, the job must
// say.
bool is_normalized(const Entry& entry, const Buffer& buffer, const ImageFunctions& may_call) {
  const auto& type = traits(buffer.type);
  const bool has_choice = type.kind != 'f' && type.bytes <= 2;
  const bool as_integers = type.kind == 'i' ? may_call.of_signed : type.kind == 'u' && may_call.of_unsigned;
  const Entry* given = entry.find("normalized");
  if (given != nullptr && !has_choice)
    given->refuse("'normalized' is for integers of 8 or 16 bits, and '{}' holds {}.\nRemove it.", buffer.name,
                  type.name);
  if (given == nullptr && has_choice && may_call.of_floats && as_integers) {
    entry.refuse(
        "the image '{}' holds {}, and the source has functions for both floats and integers.\n"
        "Add normalized = true if it is for read_imagef or write_imagef, and normalized = false if not.",
        buffer.name, type.name);
  }
  const bool normalized = given != nullptr ? given->boolean() : has_choice && may_call.of_floats;
  const bool as_floats = normalized || type.kind == 'f';
  const bool calls_any = may_call.of_floats || may_call.of_signed || may_call.of_unsigned;
  if (calls_any && !(as_floats ? may_call.of_floats : as_integers)) {
    entry.place_of("type").refuse(
        "the image '{0}' holds {1}{2}, which takes read_image{3} or write_image{3}, and the source has "
        "neither.\n"
        "Give it a type that suits the source, such as \"{4}\".",
        buffer.name, normalized ? "normalized " : "", type.name,
        as_floats          ? "f"
        : type.kind == 'i' ? "i"
                           : "ui",
        may_call.of_floats     ? "float"
        : may_call.of_unsigned ? "uint"
                               : "int");
  }
  return normalized;
}

}  // namespace

std::optional<ImageUse::Kind> image_kind(const ParameterInfo& parameter) {
  for (const auto& entry : image_kinds) {
    // Some drivers put the access qualifier in front.
    if (parameter.is_opaque && (" " + parameter.type_name).ends_with(fmt::format(" {}", entry.name)))
      return entry.kind;
  }
  return std::nullopt;
}

ImageFunctions::ImageFunctions(const Vocabulary& words)
    : of_floats(may_call_image_function(words, "f") || may_call_image_function(words, "h")),
      of_signed(may_call_image_function(words, "i")),
      of_unsigned(may_call_image_function(words, "ui")) {}

void bind_images(const Job& job, const Stage& stage, const KernelInfo& kernel, const Vocabulary& words,
                 Plan& plan) {
  for (std::size_t i = 0; i < stage.arguments.size(); ++i) {
    const Argument& argument = stage.arguments[i];
    if (!argument.is_image()) continue;
    Buffer& buffer = plan.buffers[argument.buffer];
    const auto& kind = traits(*image_kind(kernel.parameters[i]));
    const auto refuse_as = [&](const std::string& why) {
      refuse("{}: kernel '{}' takes {} for '{}', but buffer '{}' {}", stage.origin, stage.kernel, kind.name,
             argument.name, buffer.name, why);
    };
    if (const auto misfit = image_misfit(buffer, kind); !misfit.empty()) refuse_as(misfit);
    if (buffer.image && buffer.image->kind != kind.kind)
      refuse_as(fmt::format("is also taken as {}.\nGive each a buffer of its own.",
                            traits(buffer.image->kind).name));
    for (std::size_t k = 0; k < stage.arguments.size(); ++k) {
      const Argument& other = stage.arguments[k];
      const bool shares = k != i && other.buffer == argument.buffer &&
                          (other.is_image() || other.kind == Argument::Kind::buffer);
      if (shares && !(kernel.parameters[i].is_const && kernel.parameters[k].is_const)) {
        refuse_as(fmt::format(
            "is also its argument '{}', and one of the two is written.\nWrite to a second buffer, and swap.",
            other.name));
      }
    }
    buffer.image = {kind.kind,
                    is_normalized(job.section("buffers").at(buffer.name), buffer, ImageFunctions(words))};
    buffer.writable |= argument.kind == Argument::Kind::written_image;
  }
}

Sampler read_sampler(const Entry& entry) {
  entry.allow_only({"address", "filter", "normalized"});
  const auto choice = [&](std::string_view key, const std::vector<std::string>& words) {
    Entry word = entry.at(key);
    word.string = in_lower_case(word.string);
    return word.choice(words);
  };
  Sampler sampler;
  if (entry.has("address"))
    sampler.address =
        static_cast<Sampler::Address>(choice("address", {address_names.begin(), address_names.end()}));
  sampler.linear = entry.has("filter") && choice("filter", {"nearest", "linear"}) == 1;
  sampler.normalized = entry.has("normalized") && entry.at("normalized").boolean();
  if (sampler.address >= Sampler::Address::repeat && !sampler.normalized)
    entry.refuse("a sampler can repeat only over coordinates from 0 to 1.\nAdd normalized = true.");
  return sampler;
}

std::string to_text(const Sampler& sampler) {
  return fmt::format(R"({{ address = "{}", filter = "{}", normalized = {} }})",
                     address_names.at(static_cast<std::size_t>(sampler.address)),
                     sampler.linear ? "linear" : "nearest", sampler.normalized);
}

}  // namespace stint
