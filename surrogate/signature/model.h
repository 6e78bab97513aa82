#pragma once

#include <functional>
#include <memory>

#include "core/signature_fit.h"

namespace fluxloop::signature {

/// Registered under a method's name. It reads what that method's fits save.
struct FitLoader {
  std::function<std::unique_ptr<SignatureFit>(const hdf5::Object&)> load;
};

template <typename Fit>
[[nodiscard]] FitLoader loader_of() {
  return {[](const hdf5::Object& group) { return std::make_unique<Fit>(group); }};
}

}  // namespace fluxloop::signature
