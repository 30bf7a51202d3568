add_subdirectory(pass)
add_subdirectory(runtime)
