#pragma once

#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "core/hdf5.h"

namespace fluxloop {

/// Carries a trainer's variables into a checkpoint, or back out of one. One function names them for
/// both ways, so the two cannot disagree. Only the same version of the program reads them.
class TrainerState {
 public:
  TrainerState(hdf5::Object group, bool restoring)
      : group_(std::move(group)), restoring_(restoring) {}

  [[nodiscard]] bool restoring() const { return restoring_; }
  /// For what stores itself. It stays readable for as long as it is held.
  [[nodiscard]] hdf5::Object group(const std::string& name) const {
    return restoring_ ? group_.child(name) : group_.add_group(name);
  }

  /// Each is a plain value, or a string, a vector or a span of such. A span keeps its size.
  template <typename... Variables>
  void operator()(Variables&&... variables) {
    (exchange(variables), ...);
  }

 private:
  template <typename T>
  void exchange(std::span<T> values) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (values.empty()) return;
    const std::string name = std::to_string(count_++);
    const std::span bytes(reinterpret_cast<char*>(values.data()), values.size_bytes());
    if (restoring_) return group_.child(name).read_rows(0, 1, hdf5::Type::byte, bytes);
    group_.add_array(name, {1, bytes.size()}, hdf5::Type::byte)
        .write_row(0, hdf5::Type::byte, {bytes.data(), bytes.size()});
  }

  template <typename T>
  void exchange(T& variable) {
    if constexpr (requires { variable.resize(0); }) {
      std::size_t size = variable.size();
      exchange(size);
      variable.resize(size);
      exchange(std::span(variable));
    } else {
      exchange(std::span(&variable, 1));
    }
  }

  hdf5::Object group_;
  bool restoring_;
  std::size_t count_ = 0;
};

/// What a trainer offers if a later job can carry on its work, to the same model bit for bit.
class Resumable {
 public:
  virtual ~Resumable() = default;

  /// Is called between the trainer's other functions, and from the `report` of `finish`. A new
  /// trainer that is restored so gets the cases that are left, and then `finish` again.
  virtual void exchange(TrainerState& state) = 0;
};

}  // namespace fluxloop
