# For opt's rewrite-symbols, in order. The shared code calls the C library's names, and the bare host defines
# those itself. Afterwards they must clash neither with firmware nor with a C program that links a kernel.
function: {source: "^(malloc|realloc|free|memchr|memmem|scalbln|str(len|ncmp|chr|spn|cspn|pbrk|tod))$", transform: "hasten_bare_\\1"}
---
function: {source: "^hasten_firmware_(.*)$", transform: "\\1"}
---
# See exception_text.cpp. The runtime's own calls keep going to the shared functions.
function:
  source: "^hasten_((new|new_bare|initialize)_exception|set_exception_arguments|raise_(unpacked_)?key_error)$"
  transform: "hasten_unwrapped_\\1"
---
function: {source: "^hasten_wrapped_(.*)$", transform: "hasten_\\1"}
---
# Under these names they are dropped, with what they import. The compiler then refuses a kernel that sleeps.
function: {source: "^(hasten_sleep|hasten_give_way|.*raiseOsError.*)$", transform: "dropped_\\1"}
