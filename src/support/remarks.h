#pragma once

#include "support/report.h"

#include <initializer_list>
#include <string_view>

namespace hasten {

enum class RemarkKind : uint8_t {
#define REMARK(Name, ...) Name,
#include "support/remarks.def"
#undef REMARK
};

/// Fills in the code, message and help; the caller adds the file and function.
Remark makeRemark(RemarkKind kind, Span span, std::initializer_list<std::string_view> arguments = {});

} // namespace hasten
