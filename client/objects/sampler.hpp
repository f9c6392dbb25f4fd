#pragma once

#include "client/objects/context.hpp"

namespace stint::client {

class Sampler final : public ObjectOf<cl_sampler, CL_INVALID_SAMPLER> {
 public:
  // The command's id is filled in here.
  Sampler(std::shared_ptr<Context> its_context, const journal::CreateSampler& its_settings,
          std::vector<cl_sampler_properties> its_properties = {});
  ~Sampler() override { context->connection.release(settings.sampler); }

  const std::shared_ptr<Context> context;
  journal::CreateSampler settings;
  const std::vector<cl_sampler_properties> properties;
};

}  // namespace stint::client
