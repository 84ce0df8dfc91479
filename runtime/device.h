// What a kernel's ELF file and the firmware that loads it agree on. Each type has the device's own layout.
//
// The file exports `int32_t __modinit__(void)`, which is called once for each load. It imports only what it
// uses of: these, its `@extern` functions, `malloc`, `realloc`, `free`, libm, `memcpy` and its kin, and the
// routines that compilers call for arithmetic.
#pragma once

#include <stddef.h>
#include <stdint.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): firmware knows these names.
extern "C" {

struct HastenSlice {
  const char* data;
  size_t length;
};

/// `{0}`, `{1}` and `{2}` in the message stand for the parameters.
struct HastenDeviceException {
  uint32_t id;
  HastenSlice file;
  uint32_t line, column;
  HastenSlice function;
  HastenSlice message;
  int64_t parameters[3];
};

// ---- The cursor: either a register, which is written high word first, or three functions.
extern uint32_t now[];
int64_t now_mu();
void at_mu(int64_t time);
void delay_mu(int64_t duration);

// ---- Calls of the host. `arguments[k]` points to a value that is laid out as docs/kernel-targets.md says.
void rpc_send(int32_t service, const HastenSlice* tag, void** arguments);
void rpc_send_async(int32_t service, const HastenSlice* tag, void** arguments);
/// First takes the place for the result. Gives the size of the next buffer that it needs, or 0 when done.
uint32_t rpc_recv(void* buffer);

// ---- Exceptions. Nothing unwinds, and firmware may leave out any of these.
/// Firmware raises by setting this and returning. The kernel looks after each call, and clears it.
extern const HastenDeviceException* hasten_device_exception;
/// For each frame that an uncaught exception has passed, innermost first.
void hasten_report_frame(const HastenSlice* file, const HastenSlice* function, uint32_t line);
/// Then this. If it returns or is missing, `__modinit__` gives 101.
void __nac3_raise(const HastenDeviceException* exception);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
