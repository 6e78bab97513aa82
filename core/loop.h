#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/field_model.h"
#include "core/settings.h"
#include "core/table.h"

namespace fluxloop {

class Study;

struct LoopResult {
  /// The first is called "loop". The report draws each that has the column time_s.
  std::vector<Table> tables;
  std::vector<std::pair<std::string, double>> figures;  ///< With the unit in each name.
  std::vector<std::string> warnings;
};

/// A simulation around a field model, which does not know whether that is the solver.
class Loop {
 public:
  virtual ~Loop() = default;

  /// If the loop decides the current, the shortest time over which that can rise, for the mesh.
  [[nodiscard]] virtual std::optional<double> rise_time() const { return std::nullopt; }
  /// Whether the probes are not in the device's own axes, so that the loop must check them.
  [[nodiscard]] virtual bool moves_probes() const { return false; }
  /// Refuses a base case that does not suit the loop. `top` is the study's top level.
  virtual void check(const Section& /*top*/, const Case& /*base*/) const {}
  /// It may be run again with another model if it throws Unresolved.
  [[nodiscard]] virtual LoopResult run(const Study& study, FieldModel& model) const = 0;
};

/// Registered under the name that `loop.kind` takes.
struct LoopKind {
  std::function<std::shared_ptr<const Loop>(Section& loop)> read;
};

}  // namespace fluxloop
