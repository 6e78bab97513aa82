#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "core/error.h"
#include "plugins/fmu/layout.h"

namespace fluxloop::fmu {

// The standard's own numbers and layouts.
enum Status : int { ok = 0, discard = 2, error = 3 };

struct Callbacks {
  void (*log)(void* environment, const char* instance, int status, const char* category,
              const char* format, ...);
  std::array<void (*)(), 3> unused;
  void* environment;
};

/// An instance's messages to its host. FMI 2.0 wants the reason for an error to be logged in any
/// case, and the rest only while debug logging is on.
class Log {
 public:
  Log(const char* instance, const void* callbacks, bool debugging)
      : instance_(instance), callbacks_(*static_cast<const Callbacks*>(callbacks)) {
    wanted_.fill(debugging);
  }

  /// With no names, this is for all categories. Throws InputError for an unknown one.
  void set_debugging(bool on, std::span<const char* const> names) {
    decltype(wanted_) wanted{};
    wanted.fill(on && names.empty());
    for (const std::string_view name : names) {
      const auto* found = std::ranges::find(log_categories, name, &LogCategory::name);
      if (found == log_categories.end())
        throw InputError("a log category is none of those in the unit's modelDescription.xml.");
      wanted[found - log_categories.begin()] = on;
    }
    wanted_ = wanted;
  }

  [[nodiscard]] bool wants(Category category) const {
    return callbacks_.log != nullptr && (category == errors || wanted_[category] || wanted_[all]);
  }

  /// Returns the status.
  Status write(Status status, const char* message) const {
    const Category category = status == error ? errors : status == discard ? discards : steps;
    if (wants(category)) {
      callbacks_.log(callbacks_.environment, instance_.c_str(), status,
                     log_categories[category].name.data(), "%s", message);
    }
    return status;
  }

 private:
  std::string instance_;
  Callbacks callbacks_;
  std::array<bool, log_categories.size()> wanted_{};
};

}  // namespace fluxloop::fmu
