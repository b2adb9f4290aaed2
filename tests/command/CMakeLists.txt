find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

foreach(topic scripts formats pipe shell dump saving examples)
  add_test(NAME command_${topic} COMMAND Python3::Interpreter -B -m unittest test_${topic}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(command_${topic} PROPERTIES
                       ENVIRONMENT ENTABLE_COMMAND=$<TARGET_FILE:entable_command>)
endforeach()
