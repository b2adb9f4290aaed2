# What `cmake --install` and CPack deliver.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/entable)
get_target_property(library_type entable TYPE)
string(COMPARE EQUAL ${library_type} STATIC_LIBRARY is_static)

install(TARGETS entable EXPORT entable-targets)
install(EXPORT entable-targets NAMESPACE entable:: DESTINATION ${package_dir})
install(DIRECTORY include/entable TYPE INCLUDE PATTERN explorer.h EXCLUDE)
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

# An export of its own, so that only those who ask for it need what it links.
if(TARGET entable_explorer)
  set_target_properties(entable_explorer PROPERTIES EXPORT_NAME explorer INSTALL_RPATH $ORIGIN)
  install(TARGETS entable_explorer EXPORT entable-explorer-targets)
  install(EXPORT entable-explorer-targets NAMESPACE entable:: DESTINATION ${package_dir})
  install(FILES include/entable/explorer.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/entable)
endif()

if(TARGET entable_command)
  if(NOT is_static)
    file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(entable_command PROPERTIES INSTALL_RPATH $ORIGIN/${to_libraries})
  endif()
  install(TARGETS entable_command)
endif()

configure_package_config_file(cmake/entable-config.cmake.in entable-config.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(entable-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/entable-config.cmake
              ${PROJECT_BINARY_DIR}/entable-config-version.cmake DESTINATION ${package_dir})

# Paths count from the .pc file itself, so that the installed tree may move.
set(pc_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_to_headers ${pc_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(pc_requires "")
set(pc_runtime "")
if(is_static)
  set(absl_modules ${ENTABLE_LINKED_LIBRARIES})
  list(FILTER absl_modules INCLUDE REGEX "^absl::")
  list(TRANSFORM absl_modules REPLACE "::" "_")
  list(JOIN absl_modules " " absl_modules)
  set(pc_requires "${absl_modules} libhwy simdjson libutf8proc libxxhash libzstd zlib")
  set(pc_runtime "-lstdc++ -lm -pthread")
  if(ENTABLE_HAS_ASMJIT)  # which has no .pc file
    string(PREPEND pc_runtime "-lasmjit ")
  endif()
endif()
configure_file(cmake/entable.pc.in entable.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/entable.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Entable authors")
  set(CPACK_PACKAGE_DESCRIPTION "An embeddable in-memory SQL engine: library, headers and command.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION database)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  if(is_static)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS
        "libabsl-dev, libhwy-dev, libsimdjson-dev, libzstd-dev, libxxhash-dev, pkg-config")
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libutf8proc-dev, zlib1g-dev")
    if(ENTABLE_HAS_ASMJIT)
      string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libasmjit-dev")
    endif()
  endif()
  include(CPack)
endif()
