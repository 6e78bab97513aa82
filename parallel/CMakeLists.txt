fluxloop_library(parallel
  SOURCES mpi_session.cpp team.cpp world.cpp
  PUBLIC fluxloop_core
  PRIVATE MPI::MPI_CXX)
