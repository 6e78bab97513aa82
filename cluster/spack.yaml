# UNTRIED: this environment has never been concretised or built.
# It provides fluxloop's libraries; docs/clusters.md says how to build against them.
# Name your site's MPI and Slurm under `packages` as externals, so that they are not built again.
spack:
  specs:
    - cmake@3.22:
    - ninja
    - pkgconf
    - mpi
    - dealii@9.4:9.6 +mpi +petsc +p4est
    - petsc@3.18: +mpi +hypre +suite-sparse ~complex
    - gmsh +shared ~fltk
    - openblas
    - hdf5 +threadsafe
    - py-torch ~cuda
    - pagmo2
    - tbb
    - boost
    - eigen@3.4
    - fmt@9 +shared
    - yaml-cpp
    - cli11
    - nlohmann-json
    - libdeflate
    - libzip
    - pugixml
    - py-pybind11
  concretizer:
    unify: true
  view: true
