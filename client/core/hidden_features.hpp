#pragma once

#include "client/core/platform.hpp"

// A program sees its driver's own answers, less the features that the client does not carry. This is a list
// of what is hidden, and not of what is shown. Most new extensions only add to the language, and a program
// that misses one takes another path and may compute other bytes, in silence. A new one that needs more is
// shown by mistake, and the program's call of it then fails.
namespace stint::client {

void hide_platform_features(Answers& answers);
void hide_device_features(Answers& answers);

}  // namespace stint::client
