add_subdirectory(mlp)
