if(FLUXLOOP_FEM)
  fluxloop_library(sparse_solver
    SOURCES matrix_rows.cpp petsc_objects.cpp row_map.cpp row_solver.cpp sparse_solver.cpp
    PUBLIC fluxloop_parallel
    PRIVATE PkgConfig::PETSc MPI::MPI_CXX)
  # OpenBLAS comes first, or cblas binds to the slow reference code that deal.II brings with GSL.
  fluxloop_library(fem
    SOURCES cell_quadrature.cpp discretisation.cpp quadratic_element.cpp
      fast_diagonalisation.cpp laplace_inverse.cpp mesh_poisson.cpp mesh_quadrature.cpp
    PUBLIC PkgConfig::OpenBLAS fluxloop_meshes fluxloop_sparse_solver
    PRIVATE fluxloop_dealii PkgConfig::PETSc MPI::MPI_CXX)
endif()

add_subdirectory(eddy_current)
add_subdirectory(magnetostatic)
