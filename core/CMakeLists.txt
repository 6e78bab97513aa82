fluxloop_library(core
  SOURCES
    anchors.cpp box_tree.cpp design.cpp document.cpp field_model.cpp files.cpp flux_columns.cpp
    geometry.cpp grid_space.cpp hdf5.cpp input_files.cpp installation.cpp krylov.cpp model_file.cpp
    node_table.cpp probes.cpp product.cpp progress.cpp projected_equations.cpp projected_state.cpp
    projected_stepper.cpp registry.cpp relaxation.cpp scope.cpp settings.cpp signature.cpp
    stepper.cpp stored_study.cpp study.cpp subspace.cpp table.cpp table_layout.cpp table_reader.cpp
    text.cpp trace.cpp trainer.cpp units.cpp waveform.cpp waveform_file.cpp
    case_table.cpp unit_cube.cpp
  PUBLIC fmt::fmt
  PRIVATE yaml-cpp Boost::headers Eigen3::Eigen PkgConfig::HDF5 ZLIB::ZLIB ${CMAKE_DL_LIBS})
set_source_files_properties(installation.cpp
  PROPERTIES COMPILE_DEFINITIONS FLUXLOOP_VERSION="${PROJECT_VERSION}")
set_source_files_properties(product.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
