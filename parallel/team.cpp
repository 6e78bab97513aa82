#include "parallel/team.h"

#include "core/error.h"
#include "core/registry.h"
#include "parallel/mpi_session.h"
#include "parallel/packet.h"

namespace fluxloop {
namespace {

constexpr const char* load_task = "load";
constexpr const char* forget_task = "forget";

}  // namespace

Team::~Team() {
  if (members_.rank() == 0) std::ignore = members_.broadcast("");
}

void Team::order(const std::string& task, const std::string& arguments,
                 const std::function<void()>& own) {
  std::ignore = members_.broadcast(packed(task) + arguments);
  members_.in_step(own);
}

void Team::load(const std::string& module) {
  order(load_task, module, [] {});
}

void Team::forget(std::size_t name, std::shared_ptr<void> own) noexcept try {
  order(forget_task, packed(name), [&] { own.reset(); });
} catch (const std::exception& error) {
  abort_job(error.what());
}

void Team::serve() noexcept try {
  for (std::string order; !(order = members_.broadcast("")).empty();) {
    try {
      members_.in_step([&] { obey(order); });
    } catch (const InputError&) {  // The leader has these too, and decides what follows.
    } catch (const RunError&) {
    }
  }
} catch (const std::exception& error) {
  abort_job(error.what());
}

void Team::obey(std::string_view order) {
  const auto name = unpack<std::string>(order);
  if (name == load_task) {
    loader_(std::string(order));
  } else if (name == forget_task) {
    parts_.erase(unpacked<std::size_t>(order));
  } else if (const auto* task = find_registered<Task>(name)) {
    task->run(*this, order);
  } else {
    throw RunError("the ranks run different builds of fluxloop. Give them all the same one.");
  }
}

}  // namespace fluxloop
