#include "client/objects/sampler.hpp"

namespace stint::client {

Sampler::Sampler(std::shared_ptr<Context> its_context, const journal::CreateSampler& its_settings,
                 std::vector<cl_sampler_properties> its_properties)
    : context(std::move(its_context)), settings(its_settings), properties(std::move(its_properties)) {
  require(settings.addressing >= CL_ADDRESS_NONE && settings.addressing <= CL_ADDRESS_MIRRORED_REPEAT &&
              (settings.filter == CL_FILTER_NEAREST || settings.filter == CL_FILTER_LINEAR),
          CL_INVALID_VALUE);
  require(context->most<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE, CL_INVALID_OPERATION);
  auto& connection = context->connection;
  const Lock turn(connection.turn);
  settings.sampler = connection.new_object();
  connection.send(settings, {}, true);
}

}  // namespace stint::client

using namespace stint::client;

cl_sampler CL_API_CALL clCreateSamplerWithProperties(cl_context context,
                                                     const cl_sampler_properties* sampler_properties,
                                                     cl_int* errcode_ret) {
  return result_of(errcode_ret, [&] {
    const auto owner = get<Context>(context);
    auto copied = copy_properties(sampler_properties, CL_INVALID_VALUE);
    stint::journal::CreateSampler settings{.addressing = CL_ADDRESS_CLAMP, .filter = CL_FILTER_NEAREST};
    for (std::size_t i = 0; i + 1 < copied.size(); i += 2) {
      const auto value = static_cast<cl_uint>(copied[i + 1]);
      switch (copied[i]) {
        case CL_SAMPLER_NORMALIZED_COORDS: settings.normalized = value != CL_FALSE; break;
        case CL_SAMPLER_ADDRESSING_MODE: settings.addressing = value; break;
        case CL_SAMPLER_FILTER_MODE: settings.filter = value; break;
        default: throw CallError{CL_INVALID_VALUE};
      }
    }
    return hand_out(std::make_shared<Sampler>(owner, settings, std::move(copied)));
  });
}

cl_sampler CL_API_CALL clCreateSampler(cl_context context, cl_bool normalized_coords,
                                       cl_addressing_mode addressing_mode, cl_filter_mode filter_mode,
                                       cl_int* errcode_ret) {
  return result_of(errcode_ret, [&] {
    const stint::journal::CreateSampler settings{0, normalized_coords != CL_FALSE, addressing_mode,
                                                 filter_mode};
    return hand_out(std::make_shared<Sampler>(get<Context>(context), settings));
  });
}

cl_int CL_API_CALL clGetSamplerInfo(cl_sampler sampler, cl_sampler_info param_name, size_t param_value_size,
                                    void* param_value, size_t* param_value_size_ret) {
  return status_for<Sampler>(sampler, [&](Sampler& self) {
    const Info info{param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
      case CL_SAMPLER_REFERENCE_COUNT: return info.value<cl_uint>(self.references());
      case CL_SAMPLER_CONTEXT: return info.value<cl_context>(self.context->handle());
      case CL_SAMPLER_NORMALIZED_COORDS:
        return info.value<cl_bool>(self.settings.normalized ? CL_TRUE : CL_FALSE);
      case CL_SAMPLER_ADDRESSING_MODE: return info.value<cl_addressing_mode>(self.settings.addressing);
      case CL_SAMPLER_FILTER_MODE: return info.value<cl_filter_mode>(self.settings.filter);
      case CL_SAMPLER_PROPERTIES: return info.list(self.properties);
      default: throw CallError{CL_INVALID_VALUE};
    }
  });
}
