#include "plugins/runtime/solver_process.h"

#include <utility>

#include "core/installation.h"
#include "plugins/runtime/channel.h"
#include "plugins/runtime/launch.h"

namespace fluxloop::runtime {

struct SolverProcess::Connection {
  explicit Connection(int descriptor) : channel(descriptor) {}

  Channel channel;
  std::vector<ObjectId> released;  ///< They go with the next request.
};

SolverProcess::SolverProcess() : program_(library_folder() / "fluxloop-solver") {}

std::string SolverProcess::ask(const Object& target, std::string_view request) {
  if (!connection_)
    connection_ = std::make_shared<Connection>(launch_detached(program_, version()));
  std::string message = packed(std::exchange(connection_->released, {}), target.id());
  message += request;
  // Only a whole exchange keeps the connection, since after a part of one the two are out of step.
  std::shared_ptr<Connection> connection = std::move(connection_);
  std::optional<std::string> reply =
      connection->channel.send(message) ? connection->channel.receive() : std::nullopt;
  if (!reply) {
    throw RunError(
        "the solver's process has died, perhaps for lack of memory. The model is as it was, and "
        "the next hand-over starts another process.");
  }
  connection_ = std::move(connection);

  const auto outcome = unpacked<Outcome>(*reply);
  reply->erase(0, sizeof outcome);
  if (outcome == Outcome::bad_input) throw InputError("{}", *reply);
  if (outcome == Outcome::unresolved) throw Unresolved("{}", *reply);
  if (outcome == Outcome::failed) throw RunError("{}", *reply);
  return std::move(*reply);
}

SolverProcess::Object SolverProcess::make(const Object& target, std::string_view request) {
  const auto id = unpacked<ObjectId>(ask(target, request));
  Object object;
  if (id == 0) return object;
  object.process_ = connection_;
  object.id_ = {new ObjectId(id), [process = std::weak_ptr(connection_)](const ObjectId* owned) {
                  if (const auto connection = process.lock())
                    connection->released.push_back(*owned);
                  delete owned;
                }};
  return object;
}

}  // namespace fluxloop::runtime
