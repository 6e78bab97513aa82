fluxloop_library(core
  SOURCES
    box_tree.cpp design.cpp document.cpp field_model.cpp files.cpp geometry.cpp grid_space.cpp
    hdf5.cpp input_files.cpp installation.cpp krylov.cpp model_file.cpp probes.cpp progress.cpp
    registry.cpp relaxation.cpp scope.cpp settings.cpp signature.cpp study.cpp table.cpp
    table_layout.cpp table_reader.cpp text.cpp units.cpp waveform.cpp waveform_file.cpp
  PUBLIC fmt::fmt
  PRIVATE yaml-cpp Eigen3::Eigen PkgConfig::HDF5 ZLIB::ZLIB ${CMAKE_DL_LIBS})
set_source_files_properties(installation.cpp
  PROPERTIES COMPILE_DEFINITIONS FLUXLOOP_VERSION="${PROJECT_VERSION}")
