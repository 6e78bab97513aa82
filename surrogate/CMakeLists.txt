add_subdirectory(mlp)
add_subdirectory(signature)
add_subdirectory(reduced)
