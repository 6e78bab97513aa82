#include "fem/mesh_poisson.h"

#include <numeric>

#include "fem/mesh_quadrature.h"
#include "fem/petsc_objects.h"

namespace fluxloop {
namespace {

using petsc::check;
using petsc::Handle;

constexpr std::size_t cells_at_once = 512;

/// Makes room for an entry wherever two nodes share a cell.
void preallocate(const MeshSpace& space, Mat matrix) {
  const std::size_t count = space.node_count();
  const std::size_t width = space.nodes_per_cell();
  std::vector<PetscInt> numbers;
  for (std::size_t cell = 0; cell < space.mesh().size(); ++cell)
    std::ranges::copy(space.nodes_of(cell), std::back_inserter(numbers));
  std::vector<std::size_t> starts(count + 1);
  for (const PetscInt node : numbers) ++starts[node];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> cells(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) cells[--starts[numbers[i]]] = i / width;

  std::vector<PetscInt> offsets{0};
  std::vector<PetscInt> columns;
  std::vector<std::size_t> last_row(count, count);
  for (std::size_t row = 0; row < count; ++row) {
    for (std::size_t i = starts[row]; i < starts[row + 1]; ++i) {
      for (const PetscInt node : std::span(numbers).subspan(cells[i] * width, width)) {
        if (std::exchange(last_row[node], row) != row) columns.push_back(node);
      }
    }
    std::sort(columns.begin() + offsets.back(), columns.end());
    offsets.push_back(static_cast<PetscInt>(columns.size()));
  }
  check(MatSeqAIJSetPreallocationCSR(matrix, offsets.data(), columns.data(), nullptr));
}

void assemble(const MeshSpace& space, Handle<Mat>& matrix) {
  const auto count = static_cast<PetscInt>(space.node_count());
  const auto width = static_cast<PetscInt>(space.nodes_per_cell());
  check(MatCreate(PETSC_COMM_SELF, matrix.out()));
  check(MatSetSizes(matrix, count, count, count, count));
  check(MatSetType(matrix, MATSEQAIJ));
  preallocate(space, matrix);
  for (std::size_t first = 0; first < space.mesh().size(); first += cells_at_once) {
    std::vector<std::size_t> cells(std::min(cells_at_once, space.mesh().size() - first));
    std::iota(cells.begin(), cells.end(), first);
    const CellQuadrature rule = mesh_quadrature(space, cells);
    const std::vector<double> entries = rule.laplace_matrices();
    const std::vector<PetscInt> nodes(rule.node_numbers.begin(), rule.node_numbers.end());
    for (std::size_t at = 0; at < nodes.size(); at += width) {
      check(MatSetValues(matrix, width, &nodes[at], width, &nodes[at], &entries[at * width],
                         ADD_VALUES));
    }
  }
  check(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  check(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
}

/// Conjugate gradients under BoomerAMG, with the coarsening that suits three dimensions.
void create_multigrid(Handle<KSP>& solver) {
  check(KSPCreate(PETSC_COMM_SELF, solver.out()));
  check(KSPSetErrorIfNotConverged(solver, PETSC_TRUE));
  for (const auto& [name, value] : {std::pair{"-field_ksp_type", "cg"},
                                    {"-field_ksp_rtol", "1e-8"},
                                    {"-field_pc_type", "hypre"},
                                    {"-field_pc_hypre_boomeramg_coarsen_type", "HMIS"},
                                    {"-field_pc_hypre_boomeramg_interp_type", "ext+i"},
                                    {"-field_pc_hypre_boomeramg_P_max", "4"},
                                    {"-field_pc_hypre_boomeramg_strong_threshold", "0.5"}}) {
    PetscBool given = PETSC_FALSE;
    check(PetscOptionsHasName(nullptr, nullptr, name, &given));
    if (given == PETSC_FALSE) check(PetscOptionsSetValue(nullptr, name, value));
  }
  check(KSPSetOptionsPrefix(solver, "field_"));
  check(KSPSetFromOptions(solver));
}

}  // namespace

struct MeshPoisson::System {
  System(Mat whole, const std::vector<bool>& is_fixed, bool multigrid) {
    for (PetscInt node = 0; node < std::ssize(is_fixed); ++node)
      (is_fixed[node] ? fixed : free).push_back(node);
    Handle<IS> rows;
    Handle<IS> columns;
    check(ISCreateGeneral(PETSC_COMM_SELF, size(free), free.data(), PETSC_USE_POINTER, rows.out()));
    check(ISCreateGeneral(PETSC_COMM_SELF, size(fixed), fixed.data(), PETSC_USE_POINTER,
                          columns.out()));
    Handle<Mat> matrix;
    check(MatCreateSubMatrix(whole, rows, rows, MAT_INITIAL_MATRIX, matrix.out()));
    check(MatCreateSubMatrix(whole, rows, columns, MAT_INITIAL_MATRIX, coupling.out()));
    check(MatScale(coupling, -1));
    check(MatSetOption(matrix, MAT_SPD, PETSC_TRUE));
    multigrid ? create_multigrid(solver) : petsc::create_cholesky(solver);
    check(KSPSetOperators(solver, matrix, matrix));
    check(KSPSetUp(solver));
  }

  static PetscInt size(const auto& list) { return static_cast<PetscInt>(list.size()); }

  // A factor is read once for all the components that share it.
  void solve(const std::array<std::span<double>, 3>& values) const {
    std::vector<double> loads;
    loads.reserve(components.size() * free.size());
    for (const std::size_t component : components) {
      std::vector<double> known;
      for (const PetscInt node : fixed) known.push_back(values[component][node]);
      for (const PetscInt node : free) loads.push_back(values[component][node]);
      Handle<Vec> in;
      Handle<Vec> sum;
      check(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, size(fixed), known.data(), in.out()));
      check(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, size(free),
                                  &loads[loads.size() - free.size()], sum.out()));
      check(MatMultAdd(coupling, in, sum, sum));
    }
    std::vector<double> solutions(loads.size());
    Handle<Mat> right;
    Handle<Mat> left;
    check(MatCreateSeqDense(PETSC_COMM_SELF, size(free), size(components), loads.data(),
                            right.out()));
    check(MatCreateSeqDense(PETSC_COMM_SELF, size(free), size(components), solutions.data(),
                            left.out()));
    check(KSPMatSolve(solver, right, left));
    const double* next = solutions.data();
    for (const std::size_t component : components) {
      for (const PetscInt node : free) values[component][node] = *next++;
    }
  }

  std::vector<std::size_t> components;
  std::vector<PetscInt> free;
  std::vector<PetscInt> fixed;
  Handle<Mat> coupling;  ///< The load on the free nodes from the values at the fixed ones.
  Handle<KSP> solver;
};

MeshPoisson::MeshPoisson(const MeshSpace& space, const std::array<std::vector<bool>, 3>& fixed,
                         bool multigrid) {
  const auto lock = petsc::lock();
  Handle<Mat> whole;
  assemble(space, whole);
  for (std::size_t component = 0; component < 3; ++component) {
    auto system = std::ranges::find_if(systems_, [&](const System& other) {
      return fixed[other.components.front()] == fixed[component];
    });
    if (system == systems_.end())
      system = systems_.emplace(system, whole, fixed[component], multigrid);
    system->components.push_back(component);
  }
}

MeshPoisson::~MeshPoisson() = default;

void MeshPoisson::solve_in_place(const std::array<std::span<double>, 3>& values) const {
  const auto lock = petsc::lock();
  for (const System& system : systems_) system.solve(values);
}

}  // namespace fluxloop
