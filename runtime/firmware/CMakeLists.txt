# The simulated device: a static Linux program for each target, which needs no library and no sysroot.
set(output_dir ${HASTEN_PACKAGE_DIR}/runtime/firmware)
set(flags -O2 -ffreestanding -nostdlibinc -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-stack-protector
          -fno-unwind-tables -fno-asynchronous-unwind-tables -fno-math-errno -ffp-contract=off -fno-strict-aliasing
          -fwrapv)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# It is never built. It gives clang-tidy and editors their commands.
add_library(hasten_firmware_sources OBJECT EXCLUDE_FROM_ALL ${sources})
target_compile_options(hasten_firmware_sources PRIVATE ${flags})
target_include_directories(hasten_firmware_sources PRIVATE ${PROJECT_SOURCE_DIR})

list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"\n")
list(JOIN sources "" includes)
file(CONFIGURE OUTPUT firmware.cpp CONTENT "@includes@" @ONLY)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-targets OUTPUT_VARIABLE architectures)
add_custom_target(hasten_firmware ALL)

# hasten_firmware(NAME ARCHITECTURE FLAG...)
function(hasten_firmware name architecture)
  if(NOT architectures MATCHES " ${architecture} ")
    message(STATUS "This clang has no ${architecture}, so kernels for ${name} will not run.")
    return()
  endif()
  add_custom_command(
    OUTPUT ${output_dir}/${name}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${output_dir}
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -Wall -Wextra ${flags} ${ARGN} -fno-pic -I${PROJECT_SOURCE_DIR} -MD
            -MF ${name}.d -MT ${output_dir}/${name} -c firmware.cpp -o ${name}.o
    COMMAND ${HASTEN_LLD} -static -e hasten_start_firmware ${name}.o -o ${output_dir}/${name}
    DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/firmware.cpp
    DEPFILE ${CMAKE_CURRENT_BINARY_DIR}/${name}.d
    VERBATIM)
  target_sources(hasten_firmware PRIVATE ${output_dir}/${name})
  install(PROGRAMS ${output_dir}/${name} DESTINATION hasten/runtime/firmware)
endfunction()

# A conda environment's clang would add flags for this machine.
set(riscv --no-default-config --target=riscv32-unknown-linux -march=rv32imafd)
hasten_firmware(rv32g riscv32 ${riscv} -mabi=ilp32d)
# Its kernels have no floating-point instructions. The routines that they call for those use the emulator's.
hasten_firmware(rv32ima riscv32 ${riscv} -mabi=ilp32)
hasten_firmware(cortexa9 arm --no-default-config --target=armv7-unknown-linux-gnueabihf -mcpu=cortex-a9 -mfpu=neon)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64|riscv64)$")
  string(REPLACE _ - architecture ${CMAKE_SYSTEM_PROCESSOR})
  hasten_firmware(host ${architecture})
endif()
