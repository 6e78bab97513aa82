#pragma once

#include <optional>
#include <typeinfo>

#include "core/registry.h"
#include "parallel/packet.h"
#include "parallel/team.h"

namespace fluxloop {

/// Registers a function as a task of teams, as soon as the module that orders it is loaded.
template <void (*run)(Team&, std::string_view)>
struct TeamTask {
  static void order(Team& team, const std::string& arguments, const std::function<void()>& own) {
    std::ignore = &registration;
    team.order(typeid(TeamTask).name(), arguments, own);
  }

  static inline const Registration registration{typeid(TeamTask).name(), Team::Task{run}};
};

/// The leader's handle on an object of which each rank of a team has a part; or on a whole one.
/// Copies share the object, which ends on every rank with the last of them.
template <typename Part>
class Distributed {
 public:
  Distributed() = default;
  explicit Distributed(std::shared_ptr<Part> whole) : state_(std::make_shared<State>()) {
    state_->part = std::move(whole);
  }

  /// Each rank's part is `make(ranks, cut(rank))`, from this module. The leader cuts and sends one
  /// piece at a time.
  template <auto make, typename Cut>
  [[nodiscard]] static Distributed from_pieces(Team& team, const std::string& module, Cut cut) {
    team.load(module);
    Distributed made(team);
    TeamTask<&receive<make, decltype(cut(0))>>::order(team, packed(made.state_->name), [&] {
      std::ignore = team.members().scatter([&](int rank) { return packed(cut(rank)); });
      made.state_->part = make(team.members(), cut(0));
    });
    return made;
  }

  explicit operator bool() const { return state_ != nullptr; }
  /// The leader's own part, for what is not collective.
  [[nodiscard]] const std::shared_ptr<Part>& own() const { return state_->part; }

  /// Invokes `function(part, arguments...)` on every rank, and returns the leader's result.
  template <auto function, typename... Arguments>
  auto call(const Arguments&... arguments) const {
    const auto invoke = [&] { return std::invoke(function, own(), arguments...); };
    if (state_->team == nullptr) return invoke();
    std::optional<decltype(invoke())> result;
    TeamTask<&serve<false, function, Arguments...>>::order(
        *state_->team, packed(state_->name, std::size_t{}, arguments...),
        [&] { result = invoke(); });
    return std::move(result).value();
  }

  /// Likewise for a function that makes each rank's part of another object.
  template <auto function, typename... Arguments>
  [[nodiscard]] auto derive(const Arguments&... arguments) const {
    const auto invoke = [&] { return std::invoke(function, own(), arguments...); };
    using Made = Distributed<typename decltype(invoke())::element_type>;
    if (state_->team == nullptr) return Made(invoke());
    Made made(*state_->team);
    TeamTask<&serve<true, function, Arguments...>>::order(
        *state_->team, packed(state_->name, made.state_->name, arguments...),
        [&] { made.state_->part = invoke(); });
    return made;
  }

 private:
  template <typename>
  friend class Distributed;

  struct State {
    State() = default;
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() {
      if (team != nullptr) team->forget(name, std::move(part));
    }

    Team* team = nullptr;
    std::size_t name = 0;
    std::shared_ptr<Part> part;
  };

  explicit Distributed(Team& team) : state_(std::make_shared<State>()) {
    state_->team = &team;
    state_->name = team.new_name();
  }

  template <auto make, typename Piece>
  static void receive(Team& team, std::string_view order) {
    auto piece = unpacked<Piece>(team.members().scatter({}));
    team.part(unpacked<std::size_t>(order)) =
        std::shared_ptr<Part>(make(team.members(), std::move(piece)));
  }

  template <bool keep, auto function, typename... Arguments>
  static void serve(Team& team, std::string_view order) {
    const auto part = std::static_pointer_cast<Part>(team.part(unpack<std::size_t>(order)));
    [[maybe_unused]] const auto name = unpack<std::size_t>(order);
    const auto invoke = [&](const Arguments&... all) {
      return std::invoke(function, part, all...);
    };
    [[maybe_unused]] auto result =
        std::apply(invoke, std::tuple<Arguments...>{unpack<Arguments>(order)...});
    if constexpr (keep) team.part(name) = std::move(result);
  }

  std::shared_ptr<State> state_;
};

}  // namespace fluxloop
