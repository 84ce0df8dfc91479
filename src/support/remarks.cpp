#include "support/remarks.h"

#include <array>

namespace hasten {
namespace {

struct RemarkText {
  std::string_view code, message, help;
};

constexpr std::array kRemarks = {
#define REMARK(Name, code, message, help) RemarkText{code, message, help},
#include "support/remarks.def"
#undef REMARK
};

std::string substitute(std::string_view text, std::initializer_list<std::string_view> arguments) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool placeholder = text[i] == '{' && i + 2 < text.size() && text[i + 2] == '}';
    const size_t which = placeholder ? text[i + 1] - '0' : arguments.size();
    if (which < arguments.size()) {
      result += arguments.begin()[which];
      i += 2;
    } else {
      result += text[i];
    }
  }
  return result;
}

} // namespace

Remark makeRemark(RemarkKind kind, Span span, std::initializer_list<std::string_view> arguments) {
  const RemarkText& text = kRemarks[static_cast<size_t>(kind)];
  return {.code = std::string(text.code),
          .span = span,
          .message = substitute(text.message, arguments),
          .help = substitute(text.help, arguments)};
}

} // namespace hasten
