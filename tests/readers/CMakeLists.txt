# One libFuzzer program for each reader, with its first inputs in seeds/NAME. The tree holds nothing else.
set(sanitizers -fsanitize=address,undefined,fuzzer -fno-sanitize-recover=all)
# Assertions stay on, in the C++ library too.
add_compile_options(${sanitizers} -O1 -gline-tables-only -UNDEBUG -D_GLIBCXX_ASSERTIONS)
# A source file's other functions may need CPython, or the rest of the compiler. No target reaches them.
add_link_options(${sanitizers} LINKER:--gc-sections)
include_directories(${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
find_path(HASTEN_TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${Python_INCLUDE_DIRS} ${HASTEN_TOML_INCLUDE_DIR})

set(sources
    runtime/core/numerals src/lower/form_text src/ir/cfg src/ir/ops src/ir/parse src/ir/print src/ir/range src/ir/verify
    src/ir/backend_rules src/ir/tokens src/pipeline/image src/pipeline/ir_file src/pipeline/ir_view
    src/driver/build_record src/driver/cache_entries src/driver/console src/driver/files src/driver/host
    src/driver/manifest src/driver/project src/driver/reports)
list(TRANSFORM sources REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/\\1.cpp")
add_library(hasten_readers STATIC ${sources})
target_compile_definitions(hasten_readers PRIVATE HASTEN_VERSION="${PROJECT_VERSION}")
target_link_libraries(hasten_readers PUBLIC LLVMSupport)

file(GLOB targets CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS targets)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE hasten_readers)
endforeach()
