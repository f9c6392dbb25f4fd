#include "supervisor/job/binding/arguments.hpp"

#include <algorithm>

#include "shared/base/list_of.hpp"
#include "shared/base/nearest.hpp"
#include "shared/store/npy.hpp"
#include "supervisor/job/binding/images.hpp"

namespace stint {
namespace {

class ArgumentBinder {
 public:
  ArgumentBinder(Draft& draft, const KernelInfo& kernel, const ParameterInfo& parameter, const Entry& value)
      : draft_(draft), kernel_(kernel), parameter_(parameter), value_(value) {}

  Argument bind() {
    using Space = ParameterInfo::Space;
    if (image_kind(parameter_)) return image();
    if (is_sampler(parameter_)) return sampler();
    if (parameter_.is_opaque) {
      refuse_as(
          "which a job cannot give.\nIf it is an image, name its type without a typedef. For a depth image, "
          "run a host program under `stint exec`.");
    }
    if (value_.kind == Entry::Kind::table) value_.allow_only({"local", "null"});
    if (parameter_.space == Space::local) return local();
    if (parameter_.space != Space::value) return pointer();
    return parameter_.element ? scalar() : by_bytes();
  }

 private:
  [[noreturn]] void refuse_as(std::string_view rest) const {
    value_.refuse("kernel '{}' takes {} for '{}', {}", kernel_.name, type_text(), parameter_.name, rest);
  }

  [[nodiscard]] std::string type_text() const {
    if (!parameter_.element) return parameter_.type_name;
    const auto plain = fmt::format("{}{}{}", traits(*parameter_.element).name,
                                   parameter_.width > 1 ? std::to_string(parameter_.width) : "",
                                   parameter_.space == ParameterInfo::Space::value ? "" : "*");
    return plain == parameter_.type_name ? plain : fmt::format("{} ({})", parameter_.type_name, plain);
  }

  [[nodiscard]] bool is_table_with(std::string_view key) const {
    return value_.kind == Entry::Kind::table && value_.has(key);
  }

  [[nodiscard]] std::size_t named_buffer(std::string_view remedy) const {
    if (value_.kind == Entry::Kind::text) {
      if (const auto buffer = draft_.names.find_buffer(value_.string)) return *buffer;
      refuse_as(fmt::format("and there is no buffer '{}'. {}\n{}", value_.string,
                            suggestion(value_.string, draft_.job.section("buffers").keys()), remedy));
    }
    refuse_as(fmt::format("so it needs a buffer's name.\n{}", remedy));
  }

  [[nodiscard]] Argument image() const {
    return {.name = parameter_.name,
            .kind = parameter_.is_const ? Argument::Kind::read_image : Argument::Kind::written_image,
            .buffer = named_buffer(fmt::format("An image is a buffer of its pixels. Add [buffers.{0}], or "
                                               "name another in args = {{ {0} = \"NAME\" }}.",
                                               parameter_.name))};
  }

  [[nodiscard]] Argument sampler() const {
    if (value_.kind != Entry::Kind::table)
      refuse_as(fmt::format("so it needs a table.\nWrite args = {{ {} = {} }}.", parameter_.name,
                            to_text(Sampler())));
    return {.name = parameter_.name, .kind = Argument::Kind::sampler, .sampler = read_sampler(value_)};
  }

  // Returns whether the buffer holds NumPy's structs, and the kernel takes them one by one.
  [[nodiscard]] bool points_to_structs_of(const Buffer& buffer) const {
    if (buffer.item.empty() || buffer.item == complex_item || parameter_.bytes <= 1) return false;
    if (parameter_.element && buffer.type != ElementType::u8) return false;
    const auto bytes = buffer.shape.back() * traits(buffer.type).bytes;
    if (bytes != parameter_.bytes) {
      refuse_as(
          fmt::format("in steps of {} bytes, and the structs of '{}' have {}.\n"
                      "Mind the padding: numpy.dtype(fields, align=True) pads as C does.",
                      parameter_.bytes, buffer.name, bytes));
    }
    return true;
  }

  Argument local() {
    if (!is_table_with("local")) {
      refuse_as(fmt::format("in local memory.\nGive its size: args = {{ {} = {{ local = BYTES }} }}.",
                            parameter_.name));
    }
    return {.name = parameter_.name,
            .kind = Argument::Kind::local,
            .values = {draft_.names.expression(value_.at("local"))}};
  }

  Argument pointer() {
    if (is_table_with("null") && value_.at("null").boolean()) return {.name = parameter_.name};
    const auto index = named_buffer(fmt::format(
        "Add [buffers.{0}], name another in args = {{ {0} = \"NAME\" }}, or pass {{ null = true }}.",
        parameter_.name));
    const Buffer& buffer = draft_.plan.buffers[index];
    if (parameter_.bytes == 0 && !parameter_.type_name.starts_with("void")) {
      draft_.notices.insert(
          fmt::format("{}: the compiler does not tell what {} points to, so '{}' is not checked against it.",
                      value_.origin, parameter_.type_name, buffer.name));
    }
    if (!points_to_structs_of(buffer) && parameter_.element) {
      const auto& wanted = traits(*parameter_.element);
      const auto& held = traits(buffer.type);
      const bool agree = wanted.bytes == held.bytes && (wanted.kind == 'f') == (held.kind == 'f');
      if (!agree && wanted.bytes != 1) {
        const auto input = draft_.inputs.find(buffer.name);
        const bool converts =
            input != draft_.inputs.end() && !draft_.job.section("buffers").at(buffer.name).has("type");
        refuse_as(converts ? fmt::format("but {} holds {}.\nAdd type = \"{}\" to [buffers.{}] to convert it.",
                                         to_text(input->second.file.filename()), held.name, wanted.name,
                                         buffer.name)
                           : fmt::format("but buffer '{0}' holds {1}.\nSet type = \"{2}\" in [buffers.{0}].",
                                         buffer.name, held.name, wanted.name));
      }
    }
    return {.name = parameter_.name, .kind = Argument::Kind::buffer, .buffer = index};
  }

  Argument scalar() {
    Argument argument{.name = parameter_.name, .kind = Argument::Kind::scalar, .type = *parameter_.element};
    if (value_.kind == Entry::Kind::list && value_.items.size() != parameter_.width) {
      refuse_as(fmt::format("which has {}, and the list has {}.", count_text(parameter_.width, "component"),
                            value_.items.size()));
    }
    for (const auto& component : value_.list()) argument.values.push_back(draft_.names.expression(component));
    argument.values.resize(parameter_.width, Expression(argument.values.front()));
    return argument;
  }

  Argument by_bytes() {
    const auto index = named_buffer("A struct passed by value takes the bytes of a buffer.");
    const Buffer& buffer = draft_.plan.buffers[index];
    if (parameter_.bytes != 0 && parameter_.bytes != buffer.bytes()) {
      refuse_as(fmt::format("which has {} bytes, and buffer '{}' has {}.\nMind the struct's padding.",
                            parameter_.bytes, buffer.name, buffer.bytes()));
    }
    return {.name = parameter_.name, .kind = Argument::Kind::buffer_bytes, .buffer = index};
  }

  Draft& draft_;
  const KernelInfo& kernel_;
  const ParameterInfo& parameter_;
  const Entry& value_;
};

}  // namespace

std::vector<Argument> bind_arguments(Draft& draft, const Entry& stage, const KernelInfo& kernel) {
  const auto names = list_of(kernel.parameters, &ParameterInfo::name);
  const Entry* given = stage.find("args");
  const bool by_position = given != nullptr && given->kind == Entry::Kind::list;
  if (by_position && given->items.size() != names.size()) {
    given->refuse("kernel '{}' takes {} ({}), and 'args' lists {}.", kernel.name,
                  count_text(names.size(), "argument"), fmt::join(names, ", "), given->items.size());
  }
  if (given != nullptr && !by_position) {
    for (const auto& item : given->table()) {
      if (std::ranges::find(names, item.key) != names.end()) continue;
      item.refuse("kernel '{}' has no argument '{}'. {}", kernel.name, item.key, suggestion(item.key, names));
    }
  }

  std::vector<Argument> arguments;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const ParameterInfo& parameter = kernel.parameters[i];
    const Entry* chosen = by_position ? &given->items[i] : given != nullptr ? given->find(names[i]) : nullptr;
    const Entry own_name{
        .kind = Entry::Kind::text, .key = names[i], .origin = stage.at("kernel").origin, .string = names[i]};
    const bool is_number = parameter.element && parameter.space == ParameterInfo::Space::value;
    if (chosen == nullptr && is_number && !draft.names.has(names[i]) && !draft.names.find_column(names[i])) {
      own_name.refuse(
          "nothing gives kernel '{0}' its argument '{1}'. {2}\n"
          "Add '{1}' to [params], or args = {{ {1} = ... }} to the stage.",
          kernel.name, names[i], draft.names.all().empty() ? "" : suggestion(names[i], draft.names.all()));
    }
    arguments.push_back(
        ArgumentBinder(draft, kernel, parameter, chosen != nullptr ? *chosen : own_name).bind());
  }
  return arguments;
}

}  // namespace stint
