#include "parallel/team.h"

#include "core/error.h"
#include "parallel/mpi_session.h"

namespace fluxloop {

Team::Team(World members, ServantFactory factory)
    : members_(std::move(members)), factory_(std::move(factory)) {}

Team::~Team() {
  if (members_.rank() == 0) std::ignore = members_.scatter({});
}

std::string Team::ask(std::vector<std::string> requests) try {
  return answer(members_.scatter(std::move(requests)));
} catch (const std::bad_alloc&) {
  // A servant's is a RunError by now. This one has cut a message short, for which the others wait.
  if (members_.size() > 1) abort_job("out of memory.");
  throw;
}

void Team::serve() noexcept try {
  for (std::string request; !(request = members_.scatter({})).empty();) {
    try {
      answer(request);
    } catch (const InputError&) {  // The leader has these too, and decides what follows.
    } catch (const RunError&) {
    }
  }
} catch (const std::exception& error) {
  abort_job(error.what());
}

std::string Team::answer(const std::string& request) {
  if (!servant_) {
    Servant made;
    members_.together([&] { made = factory_.make(members_); });
    servant_ = std::move(made);
  }
  std::string own;
  members_.in_step([&] { own = servant_(request); });
  return members_.gather(own);
}

}  // namespace fluxloop
