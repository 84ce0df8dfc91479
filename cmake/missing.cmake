# hasten_missing(WHAT): stops with one message that says how to install all that the build needs.
function(hasten_missing what)
  file(STRINGS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/packages.txt rows REGEX "^build ")
  foreach(row IN LISTS rows)
    string(REGEX MATCH "^build +([^ ]+) +([^ ]+)" row "${row}")
    string(APPEND debian " ${CMAKE_MATCH_1}")
    if(NOT CMAKE_MATCH_2 STREQUAL "-")
      string(APPEND conda " ${CMAKE_MATCH_2}")
    endif()
  endforeach()
  message(FATAL_ERROR "Building Hasten needs ${what}, which was not found. On Debian:\n"
                      "  apt-get install${debian}\n"
                      "Or, in an active conda environment:\n"
                      "  micromamba install -c conda-forge${conda}")
endfunction()
