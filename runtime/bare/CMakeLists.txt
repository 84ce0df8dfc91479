# The bare host: the libc host's objects without the process around them, and what firmware needs. It is only
# bitcode, from which the backend makes each device's code.
set(bare_dir ${output_dir}/bare)
file(GLOB shared CONFIGURE_DEPENDS ../core/*.cpp ../common/*.cpp ../libc/*.cpp)
list(FILTER shared EXCLUDE REGEX
     "/(atomics_inline|files|foreign|foreign_inline|library|process|processor_flags|random|random_inline|scanning|sockets|streams|tasks|transfers)\\.cpp$")
file(GLOB own CONFIGURE_DEPENDS *.cpp)
set(definitions HASTEN_LIBC=1 HASTEN_BARE=1 __NO_INLINE__)

# The shared files depend on HASTEN_BARE, so they are compiled again. In a few large units that is quick.
add_library(hasten_bare_shared OBJECT ${shared})
set_target_properties(hasten_bare_shared PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
set_source_files_properties(../libc/big_ints.cpp ../libc/formatting.cpp ../core/list.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(hasten_bare OBJECT ${own})
set_target_properties(hasten_bare PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(c_library.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
foreach(part hasten_bare hasten_bare_shared)
  target_compile_options(${part} PRIVATE ${flags} ${portable_flags})
  target_compile_definitions(${part} PRIVATE ${definitions})
  target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${part} SYSTEM PRIVATE ${HASTEN_BOOST})
endforeach()

set(objects $<TARGET_OBJECTS:hasten_bare> $<TARGET_OBJECTS:hasten_bare_shared> $<TARGET_OBJECTS:hasten_portable_tables>)
set(renames ${CMAKE_CURRENT_SOURCE_DIR}/renames.yaml)
add_custom_command(
  OUTPUT ${bare_dir}/portable.bc
  COMMAND ${CMAKE_COMMAND} -E make_directory ${bare_dir}
  COMMAND ${HASTEN_LLVM_LINK} ${objects} -o linked.bc
  COMMAND ${HASTEN_OPT} -passes=rewrite-symbols,internalize,${passes} ${thresholds} -rewrite-map-file=${renames}
          -internalize-public-api-list=hasten_*,_*,Py*,run linked.bc -o ${bare_dir}/portable.bc
  DEPENDS hasten_bare hasten_bare_shared hasten_portable_tables ${objects} ${renames}
  COMMAND_EXPAND_LISTS VERBATIM)

hasten_gather_inline(inline.cpp ${shared} ${own})
list(TRANSFORM definitions PREPEND -D)
add_custom_command(
  OUTPUT ${bare_dir}/inline.bc
  COMMAND ${CMAKE_COMMAND} -E make_directory ${bare_dir}
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 ${flags} ${definitions} -fPIC -fvisibility=hidden -fno-vectorize
          -fno-slp-vectorize -I${PROJECT_SOURCE_DIR} -MD -MF inline.d -MT ${bare_dir}/inline.bc -emit-llvm -c inline.cpp
          -o unrenamed.bc
  COMMAND ${HASTEN_OPT} -passes=rewrite-symbols -rewrite-map-file=${renames} unrenamed.bc -o ${bare_dir}/inline.bc
  DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/inline.cpp ${renames}
  DEPFILE ${CMAKE_CURRENT_BINARY_DIR}/inline.d
  VERBATIM)

add_custom_target(hasten_bare_bitcode ALL DEPENDS ${bare_dir}/portable.bc ${bare_dir}/inline.bc)
add_dependencies(hasten_libc hasten_bare_bitcode)
install(FILES ${bare_dir}/portable.bc ${bare_dir}/inline.bc DESTINATION hasten/runtime/bare)
