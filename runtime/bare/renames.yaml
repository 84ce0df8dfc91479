# For opt's rewrite-symbols, in order. The shared code calls the C library's names, and the bare host defines
# those itself. Afterwards they must clash neither with firmware nor with a C program that links a kernel.
function: {source: "^(malloc|realloc|free|memchr|memmem|scalbln|str(len|ncmp|chr|spn|cspn|pbrk|tod))$", transform: "hasten_bare_\\1"}
---
function: {source: "^hasten_firmware_(.*)$", transform: "\\1"}
---
# Under these names they are dropped, with what they import. The compiler then refuses a kernel that sleeps.
function: {source: "^(hasten_sleep|.*raiseOsError.*)$", transform: "dropped_\\1"}
