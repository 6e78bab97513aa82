fluxloop_library(parallel
  SOURCES mpi_session.cpp world.cpp
    team.cpp
  PUBLIC fluxloop_core
  PRIVATE MPI::MPI_CXX)
