# For each host: the archive that is linked into what Hasten builds, and the bitcode of its hot parts, the
# *_inline.cpp files.
set(output_dir ${HASTEN_PACKAGE_DIR}/runtime)
# Artifacts link to no C++ library, and CPython's headers need the last two flags.
set(flags -O2 -DNDEBUG -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-stack-protector -U_FORTIFY_SOURCE
          -fno-sanitize=all -ffp-contract=off -fno-strict-aliasing -fwrapv)
set(threading -DHASTEN_FREE_THREADED=${HASTEN_FREE_THREADED})
if(HASTEN_SANITIZE)
  set(sanitizing -DHASTEN_SANITIZE=1)
  # Checks in the bitcode would change what the optimizer does. It gets ASan's from the backend afterwards, and
  # cold code calls the archive's copies.
  set(archive_flags -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -gline-tables-only)
endif()

# Writes a file that includes the *_inline.cpp among the sources that follow.
function(hasten_gather_inline output)
  list(FILTER ARGN INCLUDE REGEX "_inline.cpp$")
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"\n")
  list(JOIN ARGN "" includes)
  file(CONFIGURE OUTPUT ${output} CONTENT "@includes@" @ONLY)
endfunction()

# hasten_host(TARGET OUTPUT_DIRECTORY DIRECTORIES ... OPTIONS ... ARCHIVE_OPTIONS ...)
function(hasten_host target output)
  cmake_parse_arguments(PARSE_ARGV 2 host "" "" "DIRECTORIES;OPTIONS;ARCHIVE_OPTIONS")
  list(TRANSFORM host_DIRECTORIES APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  file(GLOB common CONFIGURE_DEPENDS core/*.cpp common/*.cpp)
  add_library(${target}_common OBJECT ${common})
  add_library(${target} STATIC ${sources} $<TARGET_OBJECTS:${target}_common>)
  foreach(part ${target} ${target}_common)
    target_compile_options(${part} PRIVATE ${flags} ${host_OPTIONS} ${host_ARCHIVE_OPTIONS} -fno-lto -fno-plt)
    target_compile_definitions(${part} PUBLIC ${threading})
    target_include_directories(${part} PUBLIC ${PROJECT_SOURCE_DIR})
  endforeach()
  set_target_properties(${target} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${output} OUTPUT_NAME hasten_runtime)

  # The compiler is the clang of LLVM's own version, so the backend can read its bitcode.
  hasten_gather_inline(${target}_inline.cpp ${common} ${sources})
  add_custom_command(
    OUTPUT ${output}/inline.bc
    COMMAND ${CMAKE_COMMAND} -E make_directory ${output}
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 ${flags} ${host_OPTIONS} ${threading} -fPIC -fvisibility=hidden -fno-plt
            -I${PROJECT_SOURCE_DIR} -MD -MF ${target}_inline.d -emit-llvm -c ${target}_inline.cpp -o ${output}/inline.bc
    DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${target}_inline.cpp
    DEPFILE ${CMAKE_CURRENT_BINARY_DIR}/${target}_inline.d
    VERBATIM)
  add_custom_target(${target}_bitcode ALL DEPENDS ${output}/inline.bc)
  add_dependencies(${target} ${target}_bitcode)
endfunction()

list(TRANSFORM Python_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE python_includes)
hasten_host(hasten_runtime ${output_dir} DIRECTORIES cpython numpy parallel plugins OPTIONS ${python_includes} ${sanitizing}
            ARCHIVE_OPTIONS ${archive_flags})
target_include_directories(hasten_runtime SYSTEM PUBLIC ${Python_INCLUDE_DIRS})

set(libc_dir ${output_dir}/libc)
hasten_host(hasten_libc ${libc_dir} DIRECTORIES libc OPTIONS -DHASTEN_LIBC=1
            ARCHIVE_OPTIONS -ffunction-sections -fdata-sections)
add_custom_command(
  OUTPUT unicode_tables.cpp
  COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/libc/unicode_tables.py unicode_tables.cpp
  DEPENDS libc/unicode_tables.py
  VERBATIM)
add_custom_target(hasten_unicode_tables DEPENDS unicode_tables.cpp)
target_sources(hasten_libc PRIVATE unicode_tables.cpp)

# The whole libc host as one module of bitcode, which other processors' code and C source are made from. The
# passes leave it close to the source, and use nothing that only this processor has. __NO_INLINE__ keeps glibc's
# headers from reaching into its structs.
file(GLOB portable_sources CONFIGURE_DEPENDS core/*.cpp common/*.cpp libc/*.cpp)
set(portable_flags -g0 -emit-llvm -fno-discard-value-names "SHELL:-Xclang -disable-llvm-passes")
add_library(hasten_portable OBJECT ${portable_sources})
add_library(hasten_portable_tables OBJECT unicode_tables.cpp)
foreach(part hasten_portable hasten_portable_tables)
  target_compile_options(${part} PRIVATE ${flags} ${portable_flags} -fno-plt)
  target_compile_definitions(${part} PRIVATE ${threading} HASTEN_LIBC=1 __NO_INLINE__)
  target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR})
endforeach()
set(portable_objects $<TARGET_OBJECTS:hasten_portable> $<TARGET_OBJECTS:hasten_portable_tables>)
set(thresholds -inline-threshold=25 -inlinehint-threshold=25)
set(tidy_up "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,adce,simplifycfg")
string(CONCAT passes "coro-early,function(lower-expect,${tidy_up}),always-inline,ipsccp,globalopt,"
                     "cgscc(devirt<4>(inline,function(${tidy_up}),coro-split)),coro-cleanup,"
                     "function(lower-constant-intrinsics,${tidy_up}),elim-avail-extern,globaldce,constmerge")
add_custom_command(
  OUTPUT ${libc_dir}/portable.bc
  COMMAND ${HASTEN_LLVM_LINK} ${portable_objects} -o linked.bc
  COMMAND ${HASTEN_OPT} -passes=${passes} ${thresholds} linked.bc -o ${libc_dir}/portable.bc
  DEPENDS hasten_portable hasten_portable_tables ${portable_objects}
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(hasten_portable_bitcode ALL DEPENDS ${libc_dir}/portable.bc)
add_dependencies(hasten_libc hasten_portable_bitcode)

foreach(part hasten_libc hasten_portable hasten_portable_tables)
  add_dependencies(${part} hasten_unicode_tables)
  target_include_directories(${part} SYSTEM PRIVATE ${HASTEN_BOOST})
endforeach()
# clang-tidy has read those files already.
set_target_properties(hasten_libc_common hasten_portable hasten_portable_tables PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_subdirectory(bare)

# glibc's start-up file goes along, so that users need no C toolchain.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=Scrt1.o OUTPUT_VARIABLE start OUTPUT_STRIP_TRAILING_WHITESPACE)
file(COPY ${start} DESTINATION ${libc_dir})
install(FILES $<TARGET_FILE:hasten_libc> ${libc_dir}/inline.bc ${libc_dir}/portable.bc ${libc_dir}/Scrt1.o
        DESTINATION hasten/runtime/libc)

# A library with no code that needs one other. `hasten build` writes the other's path over the placeholder.
string(REPEAT "@" 1024 placeholder)
set(link_nothing ${CMAKE_C_COMPILER} -shared -nostdlib -fuse-ld=lld -s -x c /dev/null)
add_custom_command(
  OUTPUT ${output_dir}/forwarder.so
  COMMAND ${CMAKE_COMMAND} -E make_directory ${output_dir}
  COMMAND ${link_nothing} -Wl,-soname=${placeholder} -o placeholder.so
  COMMAND ${link_nothing} -Wl,--no-as-needed,placeholder.so -o ${output_dir}/forwarder.so
  VERBATIM)
add_custom_target(hasten_runtime_forwarder ALL DEPENDS ${output_dir}/forwarder.so)
add_dependencies(hasten_runtime hasten_runtime_forwarder)

install(FILES $<TARGET_FILE:hasten_runtime> ${output_dir}/inline.bc ${output_dir}/forwarder.so DESTINATION hasten/runtime)
