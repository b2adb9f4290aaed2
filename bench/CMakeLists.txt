set(ENTABLE_PEERS ${PROJECT_SOURCE_DIR}/.cache/peers CACHE PATH "Where EnTT and DuckDB are installed")

find_package(benchmark REQUIRED)
find_package(SQLite3)
find_path(ENTT_INCLUDE_DIR entt/entity/registry.hpp HINTS ${ENTABLE_PEERS}/include)
find_library(DUCKDB_LIBRARY duckdb HINTS ${ENTABLE_PEERS}/lib)

add_library(bench_harness OBJECT EXCLUDE_FROM_ALL harness.cc)
entable_own_target(bench_harness)
target_include_directories(bench_harness PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_harness PUBLIC benchmark::benchmark)

file(GLOB sources CONFIGURE_DEPENDS database_*.cc)
add_library(bench_database OBJECT EXCLUDE_FROM_ALL ${sources})
entable_own_target(bench_database)
target_link_libraries(bench_database PRIVATE bench_harness)

add_custom_target(benchmarks)

# Each contender is a program, so that none gets another's compiler flags, heap or libstdc++.
function(entable_contender name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}.cc ${name}_*.cc)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${sources})
  entable_own_target(bench_${name})
  target_link_libraries(bench_${name} PRIVATE bench_harness ${ARGN})
  add_dependencies(benchmarks bench_${name})
endfunction()

# A peer gets all that the compiler and this CPU can give, which Entable as shipped does not.
function(entable_peer name)
  entable_contender(${name} ${ARGN})
  target_compile_options(bench_${name} PRIVATE -O3 -march=native -ffp-contract=fast)
  target_compile_definitions(bench_${name} PRIVATE NDEBUG)
endfunction()

find_package(glm REQUIRED)
entable_contender(entable entable::entable glm::glm)
# The loop of `each` is the host's own code.
set_source_files_properties(entable_typed.cc entable_members.cc entable_structs.cc
                            PROPERTIES COMPILE_OPTIONS "-O3;-march=native")
entable_peer(loop)
entable_peer(heap)
if(SQLite3_FOUND)
  entable_peer(sqlite bench_database SQLite::SQLite3)
endif()
if(ENTT_INCLUDE_DIR)
  entable_peer(entt)
  target_include_directories(bench_entt SYSTEM PRIVATE ${ENTT_INCLUDE_DIR})
endif()
if(DUCKDB_LIBRARY)
  entable_peer(duckdb bench_database ${DUCKDB_LIBRARY})
  # Its newer libstdc++ lies beside it, and is found when the program starts.
  target_link_options(bench_duckdb PRIVATE LINKER:--allow-shlib-undefined)
endif()

if(EXISTS ${ENTABLE_PEERS}/../mesa/bin/python)
  configure_file(bench_mesa.in bench_mesa @ONLY FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endif()

# These have no peer, and print their own figures.
foreach(name strategies game outcomes changes)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${name}.cc)
  entable_own_target(bench_${name})
  target_include_directories(bench_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(bench_${name} PRIVATE entable::entable)
  add_dependencies(benchmarks bench_${name})
endforeach()
target_compile_definitions(bench_game
                           PRIVATE ENTABLE_GAME_SCRIPT="${PROJECT_SOURCE_DIR}/examples/survivors.sql")
set_source_files_properties(entable_models.cc outcomes.cc
                            PROPERTIES COMPILE_DEFINITIONS ENTABLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
