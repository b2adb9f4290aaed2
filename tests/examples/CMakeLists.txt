function(entable_example name source)
  add_executable(${name} ${source})
  entable_own_target(${name})
  target_link_libraries(${name} PRIVATE entable::entable)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# Builds and runs each `cpp` block of the page, which must print the `text` block that follows it.
function(entable_page_examples page)
  set(path ${PROJECT_SOURCE_DIR}/docs/${page}.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} rest)
  set(number 0)
  while(rest MATCHES "```cpp\n([^`]*)```\n\n```text\n([^`]*)```(.*)")
    set(source "${CMAKE_MATCH_1}")
    set(output "${CMAKE_MATCH_2}")
    set(rest "${CMAKE_MATCH_3}")
    math(EXPR number "${number} + 1")
    set(name example_${page}_${number})
    file(CONFIGURE OUTPUT ${name}.cc CONTENT "@source@" @ONLY)
    entable_example(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
    string(REGEX REPLACE "[][().*+?^$|\\]" "\\\\\\0" output "${output}")
    set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${output}$")
  endwhile()
  if(number EQUAL 0)
    message(FATAL_ERROR "${path} has no example with its output")
  endif()
endfunction()

# Builds and runs the `cpp` blocks of the page as one program, which asserts what it expects.
function(entable_page_program page)
  set(path ${PROJECT_SOURCE_DIR}/docs/${page}.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} rest)
  set(source "#undef NDEBUG\n")
  while(rest MATCHES "```cpp\n([^`]*)```(.*)")
    string(APPEND source "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
  endwhile()
  file(CONFIGURE OUTPUT example_${page}.cc CONTENT "@source@" @ONLY)
  entable_example(example_${page} ${CMAKE_CURRENT_BINARY_DIR}/example_${page}.cc)
endfunction()

entable_page_examples(host)
entable_page_program(cpp)
entable_page_program(structs)

entable_example(example_typed ${PROJECT_SOURCE_DIR}/examples/typed.cc)
set_tests_properties(example_typed PROPERTIES PASS_REGULAR_EXPRESSION
                     "^Skua at 5\nTern at 12\ndead_entity\n$")

entable_example(example_inspector ${PROJECT_SOURCE_DIR}/examples/inspector.c)
set_tests_properties(example_inspector PROPERTIES PASS_REGULAR_EXPRESSION
  "mood = flee.*is not a label of Mood.*#3 is a copy.*#3.*mood = flee.*undone.*undone.*mood = idle")

entable_example(example_netcode ${PROJECT_SOURCE_DIR}/examples/netcode.cc)
set_tests_properties(example_netcode PROPERTIES PASS_REGULAR_EXPRESSION
  "^tick 40 differs, after [1-9][0-9]* rollbacks\n#7 has Ship.fuel 60 here, and 61 there\nmended, and in step at tick 60\n$")

find_package(glm REQUIRED)
target_link_libraries(example_structs PRIVATE glm::glm)
# As game engines are built, which the precompiled header is not.
set(ENTABLE_PRECOMPILE OFF)
entable_example(example_colony ${PROJECT_SOURCE_DIR}/examples/colony.cc)
target_link_libraries(example_colony PRIVATE glm::glm)
target_compile_options(example_colony PRIVATE -fno-exceptions -fno-rtti)

add_test(NAME compiler_messages
         COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_compiler_messages.py)
set_tests_properties(compiler_messages PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")

find_path(ENTT_INCLUDE_DIR entt/entity/registry.hpp
          HINTS ${ENTABLE_PEERS}/include ${PROJECT_SOURCE_DIR}/.cache/peers/include)
if(ENTT_INCLUDE_DIR)
  entable_example(example_entt ${PROJECT_SOURCE_DIR}/examples/entt_registry.cc)
  target_include_directories(example_entt SYSTEM PRIVATE ${ENTT_INCLUDE_DIR})
else()
  add_test(NAME example_entt COMMAND ${CMAKE_COMMAND} -E echo "skipped: EnTT was not found")
  set_tests_properties(example_entt PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endif()
