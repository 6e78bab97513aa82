#include "fem/sparse_servant.h"

#include <map>

#include "core/registry.h"
#include "fem/matrix_rows.h"
#include "fem/row_solver.h"
#include "parallel/packet.h"
#include "parallel/world.h"

namespace fluxloop {
namespace {

using petsc::check;

struct Part {
  Part(MPI_Comm ranks, const RowShare& share, double tolerance, const std::string& prefix)
      : rows(ranks, share, tolerance == 0), solver(ranks, tolerance, prefix) {}

  MatrixRows rows;
  RowSolver solver;
};

using Parts = std::map<std::uintptr_t, Part>;

std::string unpack_text(std::string_view& request) {
  const std::vector<char> letters = unpack_list<char>(request);
  return {letters.begin(), letters.end()};
}

std::string obey(Parts& parts, const World& members, std::string_view request) {
  const auto lock = petsc::lock();
  const auto order = unpack<char>(request);
  const auto name = unpack<std::uintptr_t>(request);
  std::string answer;
  if (order == SparseOrder::create) {
    const auto share = unpack<RowShare>(request);
    const auto tolerance = unpack<double>(request);
    const std::string prefix = unpack_text(request);
    if (members.rank() > 0) {
      check(PetscOptionsClear(nullptr));
      check(PetscOptionsInsertString(nullptr, unpack_text(request).c_str()));
    }
    parts.erase(name);
    parts.try_emplace(name, MPI_Comm_f2c(members.communicator()), share, tolerance, prefix);
  } else if (order == SparseOrder::destroy) {
    parts.erase(name);
  } else if (Part& part = parts.at(name); order == SparseOrder::add_cells) {
    const auto width = unpack<std::size_t>(request);
    part.rows.add_cells(width, request);
  } else if (order == SparseOrder::solve) {
    const auto count = unpack<std::size_t>(request);
    std::vector<double> values = unpack_list<double>(request);
    pack(answer, part.solver.solve_in_place(count, values));
    pack_values(answer, values);
  } else {
    const bool once = order == SparseOrder::assemble_once;
    part.rows.assemble(once ? std::vector<double>() : unpack_list<double>(request));
    if (once) part.rows.forget_cells();
    part.solver.set_up(part.rows.matrix());
  }
  return answer;
}

const Registration registration("sparse_solver", ServantFactory{make_sparse_servant});

}  // namespace

Servant make_sparse_servant(const World& members) {
  return [parts = std::make_shared<Parts>(), &members](std::string_view request) {
    return obey(*parts, members, request);
  };
}

std::string petsc_options() {
  const auto lock = petsc::lock();
  char* text = nullptr;
  check(PetscOptionsGetAll(nullptr, &text));
  const auto release = [](char* owned) { std::ignore = PetscFree(owned); };
  return std::unique_ptr<char, decltype(release)>(text).get();
}

}  // namespace fluxloop
