if(FLUXLOOP_FEM)
  # OpenBLAS comes first, or cblas binds to the slow reference code that deal.II brings with GSL.
  fluxloop_library(fem
    SOURCES cell_quadrature.cpp discretisation.cpp quadratic_element.cpp
      fast_diagonalisation.cpp laplace_inverse.cpp mesh_poisson.cpp mesh_quadrature.cpp
      petsc_objects.cpp sparse_cholesky.cpp
    PUBLIC PkgConfig::OpenBLAS fluxloop_meshes
    PRIVATE fluxloop_parallel fluxloop_dealii PkgConfig::PETSc MPI::MPI_CXX)
endif()

add_subdirectory(eddy_current)
add_subdirectory(magnetostatic)
