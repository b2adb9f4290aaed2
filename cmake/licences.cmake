# cmake -DOUTPUT=... -DFOLDERS=... [-DNPM=...] -P licences.cmake: gathers into one file the licences
# in those source folders. With NPM, also those of what the package in this folder needs to run.
if(NPM)
  execute_process(COMMAND ${NPM} ls --omit=dev --all --parseable OUTPUT_VARIABLE packages
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" packages "${packages}")
  list(APPEND FOLDERS ${packages})
endif()
file(WRITE ${OUTPUT} "The licences of what is built into this.\n")
foreach(folder IN LISTS FOLDERS)
  file(GLOB licences ${folder}/LICENSE* ${folder}/LICENCE*)
  cmake_path(GET folder FILENAME name)
  foreach(licence IN LISTS licences)
    file(READ ${licence} text)
    file(APPEND ${OUTPUT} "\n======== ${name} ========\n\n${text}")
  endforeach()
endforeach()
