# The archive that is linked into each artifact, and the bitcode of its hot parts, the *_inline.cpp files.
file(GLOB sources CONFIGURE_DEPENDS core/*.cpp cpython/*.cpp numpy/*.cpp parallel/*.cpp)
file(GLOB inline_sources CONFIGURE_DEPENDS core/*_inline.cpp cpython/*_inline.cpp numpy/*_inline.cpp
                                           parallel/*_inline.cpp)
set(output_dir ${HASTEN_PACKAGE_DIR}/runtime)
# Artifacts link to no C++ library, and CPython's headers need the last two flags.
set(flags -O2 -DNDEBUG -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-stack-protector -U_FORTIFY_SOURCE
          -fno-sanitize=all -ffp-contract=off -fno-strict-aliasing -fwrapv)
set(threading -DHASTEN_FREE_THREADED=${HASTEN_FREE_THREADED})
if(HASTEN_SANITIZE)
  list(APPEND flags -DHASTEN_SANITIZE=1)
  # Checks in the bitcode would change what the optimizer does. It gets ASan's from the backend afterwards, and
  # cold code calls the archive's copies.
  set(archive_flags -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -gline-tables-only)
endif()

add_library(hasten_runtime STATIC ${sources})
target_compile_options(hasten_runtime PRIVATE ${flags} ${archive_flags} -fno-lto -fno-plt)
target_compile_definitions(hasten_runtime PUBLIC ${threading})
target_include_directories(hasten_runtime PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(hasten_runtime SYSTEM PUBLIC ${Python_INCLUDE_DIRS})
set_target_properties(hasten_runtime PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${output_dir})

# The compiler is the clang of LLVM's own version, so the backend can read its bitcode.
list(TRANSFORM inline_sources REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE includes)
list(JOIN includes "" includes)
file(CONFIGURE OUTPUT inline.cpp CONTENT "@includes@" @ONLY)
list(TRANSFORM Python_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE python_includes)
add_custom_command(
  OUTPUT ${output_dir}/inline.bc
  COMMAND ${CMAKE_COMMAND} -E make_directory ${output_dir}
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 ${flags} ${threading} -fPIC -fvisibility=hidden -fno-plt -I${PROJECT_SOURCE_DIR}
          ${python_includes} -MD -MF inline.d -emit-llvm -c inline.cpp -o ${output_dir}/inline.bc
  DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/inline.cpp
  DEPFILE ${CMAKE_CURRENT_BINARY_DIR}/inline.d
  VERBATIM)
add_custom_target(hasten_runtime_bitcode ALL DEPENDS ${output_dir}/inline.bc)
add_dependencies(hasten_runtime hasten_runtime_bitcode)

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
