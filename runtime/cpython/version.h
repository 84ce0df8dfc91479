// CPython's headers, and everything in which its versions differ. Include this before any other header.
#pragma once

#include "runtime/cpython/version/headers.h"

#include "runtime/cpython/version/dicts.h"
#include "runtime/cpython/version/exceptions.h"
#include "runtime/cpython/version/frames.h"
#include "runtime/cpython/version/threads.h"
#include "runtime/cpython/version/values.h"
