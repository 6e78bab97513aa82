fluxloop_library(parameter_sweeps
  SOURCES
    case_store.cpp dataset.cpp dispatcher.cpp fingerprint.cpp hold_out.cpp journal.cpp
    packed_record.cpp record.cpp sweep.cpp worker.cpp
  PUBLIC fluxloop_core fluxloop_parallel
  PRIVATE Boost::headers ZLIB::ZLIB Threads::Threads)
