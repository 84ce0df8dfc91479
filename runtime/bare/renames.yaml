# For opt's rewrite-symbols, in order. The shared code calls the C library's names, and the bare host defines
# those itself. Afterwards they must clash neither with firmware nor with a C program that links a kernel.
function: {source: "^(malloc|realloc|free|memchr|memmem|scalbln|str(len|chr|spn|cspn|pbrk|tod))$", transform: "hasten_bare_\\1"}
---
function: {source: "^hasten_firmware_(.*)$", transform: "\\1"}
---
# Without its prefix it is dropped, and the compiler then refuses a kernel that sleeps.
function: {source: "hasten_sleep", target: "dropped_sleep"}
