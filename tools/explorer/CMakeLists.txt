# Debian gives a .pc file, and the library's own build a CMake package.
find_package(PkgConfig REQUIRED)
find_package(httplib CONFIG QUIET)
if(httplib_FOUND AND NOT HTTPLIB_IS_COMPILED)
  # The header alone, without the TLS and the compression that its target brings.
  get_target_property(http_INCLUDE_DIRS httplib::httplib INTERFACE_INCLUDE_DIRECTORIES)
  set(http_CFLAGS_OTHER "")
  set(http_LINK_LIBRARIES "")
else()
  pkg_check_modules(http REQUIRED cpp-httplib>=0.11.4)
  # Its header calls OpenSSL too, which the .pc file does not say.
  if(crypto IN_LIST http_STATIC_LIBRARIES)
    find_library(ENTABLE_CRYPTO crypto REQUIRED)
    list(APPEND http_LINK_LIBRARIES ${ENTABLE_CRYPTO})
  endif()
endif()
find_program(ENTABLE_NPM npm REQUIRED)

set(web ${CMAKE_CURRENT_SOURCE_DIR}/web)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/* ${web}/public/*
     ${PROJECT_SOURCE_DIR}/docs/course/*.md)

add_custom_command(
  OUTPUT assets.cc
  COMMAND ${CMAKE_COMMAND} -DNPM=${ENTABLE_NPM} -P ${CMAKE_CURRENT_SOURCE_DIR}/install.cmake
  COMMAND ${ENTABLE_NPM} run --silent build -- --emptyOutDir --outDir ${CMAKE_CURRENT_BINARY_DIR}/web
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/web/LICENCES.txt -DNPM=${ENTABLE_NPM}
          -P ${gather_licences}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/web
          -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/assets.cc -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${web_sources} ${web}/package-lock.json ${web}/index.html ${web}/vite.config.ts embed.cmake
  WORKING_DIRECTORY ${web}
  COMMENT "Building the explorer's front end" VERBATIM)

# Apart, so that clang-tidy is not sent to a file that may not have been made.
add_library(entable_explorer_assets OBJECT ${CMAKE_CURRENT_BINARY_DIR}/assets.cc)
entable_own_target(entable_explorer_assets)
target_include_directories(entable_explorer_assets PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(entable_explorer_assets PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF
                                                         POSITION_INDEPENDENT_CODE ON)

file(GLOB sources CONFIGURE_DEPENDS *.cc calls/*.cc)
add_library(entable_explorer ${sources} $<TARGET_OBJECTS:entable_explorer_assets>
                             $<TARGET_OBJECTS:entable_tools_shared>)
add_library(entable::explorer ALIAS entable_explorer)
entable_own_target(entable_explorer)
set_target_properties(entable_explorer PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(entable_explorer PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(entable_explorer SYSTEM PRIVATE ${http_INCLUDE_DIRS})
target_compile_options(entable_explorer PRIVATE ${http_CFLAGS_OTHER} $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-inconsistent-missing-override>)
target_link_libraries(entable_explorer PUBLIC entable PRIVATE ${http_LINK_LIBRARIES})
