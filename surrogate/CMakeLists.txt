add_subdirectory(mlp)
add_subdirectory(signature)
