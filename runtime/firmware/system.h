// All that the firmware asks of Linux.
#pragma once

#include <stddef.h>
#include <stdint.h>

extern "C" {
void* memcpy(void* to, const void* from, size_t size);
void* memmove(void* to, const void* from, size_t size);
void* memset(void* to, int byte, size_t size);
int memcmp(const void* left, const void* right, size_t size);
size_t strlen(const char* text);
}

namespace hasten::firmware {

[[noreturn]] void exitProcess(int status);
/// Both end the process if the host has gone.
void readFromHost(char* to, size_t size);
void writeToHost(const char* from, size_t size);

/// Zeros, or null.
char* mapPages(size_t size, bool isCode = false);
void unmapPages(char* start, size_t size);
void flushInstructions(const char* start, size_t size);

/// `caller` is the return address, if the function at `pc` has not moved it yet.
using FaultHandler = void (*)(int signal, uintptr_t pc, uintptr_t caller);
void handleFaults(FaultHandler handler);
/// While it is on, the process ends soon after its parent does. An endless kernel would never notice.
void watchParent(bool isOn);

} // namespace hasten::firmware
