fluxloop_library(core
  SOURCES
    agreement.cpp alignment.cpp probe_lookup.cpp
    anchors.cpp averaging.cpp box_tree.cpp case_table.cpp checksum.cpp column_choice.cpp comparison.cpp
    design.cpp document.cpp field_model.cpp files.cpp flux_columns.cpp geometry.cpp grid_space.cpp
    hdf5.cpp input_files.cpp installation.cpp krylov.cpp measured_columns.cpp model_file.cpp
    machine_memory.cpp noise_check.cpp
    node_table.cpp observations.cpp phasors.cpp prediction.cpp probes.cpp product.cpp progress.cpp
    projected_equations.cpp projected_state.cpp projected_stepper.cpp registry.cpp relaxation.cpp
    result_error.cpp
    scope.cpp settings.cpp signature.cpp stepper.cpp stored_study.cpp study.cpp subspace.cpp
    table.cpp table_layout.cpp table_notes.cpp table_reader.cpp text.cpp trace.cpp trainer.cpp
    unit_cube.cpp units.cpp validation_settings.cpp waveform.cpp waveform_file.cpp
  PUBLIC fmt::fmt
  PRIVATE
    $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>  # 0.8 renamed it.
    Boost::headers Eigen3::Eigen PkgConfig::HDF5 PkgConfig::DEFLATE ${CMAKE_DL_LIBS})
set_source_files_properties(installation.cpp
  PROPERTIES COMPILE_DEFINITIONS FLUXLOOP_VERSION="${PROJECT_VERSION}")
set_source_files_properties(product.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
