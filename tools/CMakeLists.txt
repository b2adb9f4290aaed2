add_subdirectory(shell)
