find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(ZLIB REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)
# The serial build is thread-safe, and needs no MPI in a program that only evaluates a model.
pkg_search_module(HDF5 REQUIRED IMPORTED_TARGET hdf5-serial hdf5)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

if(FLUXLOOP_FEM)
  find_package(deal.II 9.4 REQUIRED HINTS ${DEAL_II_DIR} $ENV{DEAL_II_DIR})
  include(${DEAL_II_TARGET_CONFIG})
  pkg_check_modules(PETSc REQUIRED IMPORTED_TARGET PETSc>=3.18)
  # deal.II's own macros would force its C++ standard on us.
  add_library(fluxloop_dealii INTERFACE)
  target_include_directories(fluxloop_dealii SYSTEM INTERFACE ${DEAL_II_INCLUDE_DIRS})
  target_link_libraries(fluxloop_dealii INTERFACE ${DEAL_II_TARGET_RELEASE})
endif()

if(FLUXLOOP_TRAINING)
  find_package(Torch REQUIRED)
endif()
