#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fluxloop {

/// The ranks of this job, or some of them. Without a launcher there is one, and MPI is not started.
/// Every wait sleeps, so that an idle rank leaves its core to others.
class World {
 public:
  struct Message {
    int source = 0;
    int tag = 0;
    std::string bytes;
  };

  /// Collective.
  World();
  /// This rank by itself.
  [[nodiscard]] static World alone() { return World(nullptr); }
  /// The ranks that give the same `group`, in their order. Collective.
  [[nodiscard]] World split(int group) const;
  /// For MPI_Comm_f2c, so that a library can work on these ranks. MPI must be running.
  [[nodiscard]] int communicator() const;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  /// Collective.
  [[nodiscard]] int ranks_on_this_machine() const;
  /// Whether two threads of a rank may use MPI at once.
  [[nodiscard]] static bool allows_threads();

  /// Returns once the bytes, fewer than 2^31, have left. Messages between two ranks keep their
  /// order.
  void send(int destination, int tag, std::string_view bytes) const;
  /// Waits for a message from any rank. For one thread of a rank at a time.
  [[nodiscard]] Message receive() const;

  /// Rank 0's text, on every rank. Collective.
  [[nodiscard]] std::string broadcast(const std::string& text) const;
  /// The ranks' texts one after another on rank 0, fewer than 2^31 bytes in all. Collective.
  [[nodiscard]] std::string gather(const std::string& text) const;
  /// The text that rank 0 makes for this other rank; it makes and sends one at a time. Collective.
  [[nodiscard]] std::string scatter(const std::function<std::string(int rank)>& text_for) const;

  // These are for ranks that work in step and do not `send`. They are collective, and do not sleep.

  /// From a text for each rank, to the text that each rank had for this one.
  [[nodiscard]] std::vector<std::string> exchange(std::span<const std::string> texts) const;
  /// Replaces each value with its sum over the ranks.
  void sum(std::span<double> values) const;
  /// Likewise with the least.
  void least(std::span<double> values) const;

  /// Runs `work` on every rank. If it throws on any, the error of the lowest such rank is thrown on
  /// all, as an InputError or a RunError. Collective.
  void together(const std::function<void()>& work) const;
  /// As `together`, for work in which the ranks wait for each other. One that fails alone would
  /// leave the others waiting, so it ends the job unless they soon follow.
  void in_step(const std::function<void()>& work) const;
  /// Shares out `work(i, out)` for each i below `count`, and returns the sum of the ranks' `out`,
  /// each of which starts as `size` zeros. Collective.
  [[nodiscard]] std::vector<double> spread(
      std::size_t count, std::size_t size,
      const std::function<void(std::size_t, std::span<double>)>& work) const;
  /// As `together`, for work that rank 0 alone does.
  void on_first_rank(const std::function<void()>& work) const;

 private:
  struct Communicator;

  explicit World(std::shared_ptr<const Communicator> communicator);
  /// Throws the fault of the lowest rank that has one. `overdue` is called if that takes long.
  void agree(const std::optional<std::string>& fault, const std::function<void()>& overdue) const;
  /// The text of the lowest rank that gives one.
  [[nodiscard]] std::optional<std::string> first_of(
      const std::optional<std::string>& text, const std::function<void()>& overdue = {}) const;

  std::shared_ptr<const Communicator> communicator_;  ///< Null for a rank alone.
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace fluxloop
