fluxloop_library(parameter_sweeps
  SOURCES
    assembly.cpp case_store.cpp checkpoint.cpp checksum.cpp dataset.cpp dispatcher.cpp
    fingerprint.cpp hold_out.cpp journal.cpp packed_record.cpp raw_file.cpp record.cpp rounds.cpp
    sweep.cpp worker.cpp
  PUBLIC fluxloop_core fluxloop_parallel
  PRIVATE Boost::headers ZLIB::ZLIB Threads::Threads)

# It gives zlib's checksum several times faster, by vector code that it chooses at run time.
pkg_check_modules(DEFLATE IMPORTED_TARGET libdeflate)
if(DEFLATE_FOUND)
  target_link_libraries(fluxloop_parameter_sweeps PRIVATE PkgConfig::DEFLATE)
  set_source_files_properties(checksum.cpp PROPERTIES COMPILE_DEFINITIONS FLUXLOOP_LIBDEFLATE)
endif()
