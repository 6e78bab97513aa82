#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "core/trainer_state.h"

namespace fluxloop {

/// The file in which a trainer's state outlasts its job, under unfinished/ in an output folder. Its
/// user must hold that folder's lock.
class Checkpoint {
 public:
  using Exchange = std::function<void(TrainerState&)>;

  /// `key` holds all that the state depends on. Each key has a file of its own.
  Checkpoint(const std::filesystem::path& out, const std::string& name, std::string key);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Replaces the file whole or not at all. Throws RunError.
  void keep(const Exchange& exchange) const;
  /// False if there is none. Throws InputError if it is damaged.
  [[nodiscard]] bool restore(const Exchange& exchange) const;
  /// Removes the file, and its folders if that empties them.
  void discard() const;

 private:
  [[nodiscard]] std::filesystem::path draft() const { return path_.string() + ".part"; }

  std::string key_;
  std::filesystem::path path_;
};

}  // namespace fluxloop
