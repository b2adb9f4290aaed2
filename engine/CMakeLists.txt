find_package(simdjson REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(entable_codecs REQUIRED IMPORTED_TARGET libzstd libxxhash)

entable_layer(engine entable_planner hwy::hwy simdjson::simdjson PkgConfig::entable_codecs)

add_library(entable)
add_library(entable::entable ALIAS entable)
target_compile_features(entable PUBLIC cxx_std_20)
target_include_directories(entable PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(entable PRIVATE entable_common entable_parser entable_storage entable_planner
                                      entable_engine)
