#pragma once

namespace fluxloop::reduced {

struct Settings {
  double accuracy = 1e-3;
};

}  // namespace fluxloop::reduced
