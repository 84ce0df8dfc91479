#include "check/diagnostic.h"

#include <algorithm>
#include <cctype>
#include <tuple>

namespace hasten::check {
namespace {

constexpr CodeInfo kCodeTable[] = {
#define CODE(Name, id, level, ...) {Code::Name, id, Level::level, __VA_ARGS__},
#include "check/codes.def"
#undef CODE
};

std::string withoutCase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::string indentedLines(std::string_view text, std::string_view indent) {
  std::string result;
  for (size_t start = text.find_first_not_of('\n'), end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    if (end > start) result.append(indent).append(text.substr(start, end - start));
    result += '\n';
  }
  return result;
}

std::string wrappedWords(std::string_view text) {
  constexpr size_t kWidth = 88;
  std::string result;
  size_t lineStart = 0;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(' ', start), text.size());
    if (result.size() - lineStart + (end - start) >= kWidth) {
      result += '\n';
      lineStart = result.size();
    } else if (start > 0) {
      result += ' ';
    }
    result += text.substr(start, end - start);
  }
  return result + "\n";
}

std::optional<Severity> severityUnder(const Policy& policy, const Diagnostic& diagnostic) {
  const bool isStrictFile = policy.everyFileIsStrict || diagnostic.file.ends_with(".ppy");
  switch (infoOf(diagnostic.code).level) {
  case Level::Error: return Severity::Error;
  case Level::Unproven:
    if (!isStrictFile) return Severity::Warning;
    break;
  case Level::Warning: return Severity::Warning;
  case Level::Remark: return Severity::Remark;
  case Level::Strict:
    if (!isStrictFile) return std::nullopt;
    if (diagnostic.code == Code::ImplicitAny && policy.implicitAny != Severity::Error)
      return policy.implicitAny;
    break;
  case Level::Lenient: break;
  }
  return policy.strict ? Severity::Error : Severity::Warning;
}

/// Swapping two neighbours counts as one slip.
size_t slipsBetween(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      size_t& here = cost[i][j];
      here = i + j;
      if (i == 0 || j == 0) continue;
      here = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        here = std::min(here, cost[i - 2][j - 2] + 1);
    }
  }
  return cost[a.size()][b.size()];
}

} // namespace

std::span<const CodeInfo> allCodes() { return kCodeTable; }

const CodeInfo& infoOf(Code code) { return kCodeTable[static_cast<size_t>(code)]; }

const CodeInfo* findCode(std::string_view id) {
  for (const CodeInfo& info : kCodeTable)
    if (withoutCase(info.id) == withoutCase(id)) return &info;
  return nullptr;
}

std::string explanationOf(const CodeInfo& info) {
  std::string text =
      std::string(info.id) + ": " + std::string(info.title) + "\n\n" + wrappedWords(info.explanation);
  if (info.id.starts_with("PP")) text += "\nOnly `check --profile post` reports it.\n";
  if (info.level == Level::Strict)
    text += "\nOnly `.ppy` files are held to it. `--no-strict` makes it a warning.\n";
  if (info.level == Level::Lenient) text += "\n`--no-strict` makes it a warning.\n";
  if (info.level == Level::Unproven)
    text += "\nIt is an error in a `.ppy` file, and a warning in a `.py` file or under `--no-strict`.\n";
  if (info.level == Level::Remark || info.level == Level::Warning)
    text += "\nOnly `check --remarks` reports it.\n";
  if (!info.faulty.empty()) text += "\nExample:\n\n" + indentedLines(info.faulty, "    ");
  if (!info.corrected.empty()) text += "\nCorrected:\n\n" + indentedLines(info.corrected, "    ");
  return text;
}

void settle(Diagnostics& diagnostics, const Policy& policy) {
  Diagnostics kept;
  for (Diagnostic& diagnostic : diagnostics) {
    if (const std::optional<Severity> severity = severityUnder(policy, diagnostic)) {
      diagnostic.severity = *severity;
      kept.push_back(std::move(diagnostic));
    }
  }
  const auto key = [](const Diagnostic& d) {
    return std::tie(d.file, d.span.line, d.span.column, d.code, d.message);
  };
  std::ranges::sort(kept, {}, key);
  kept.erase(std::ranges::unique(kept, {}, key).begin(), kept.end());
  diagnostics = std::move(kept);
}

std::string_view nameOf(Severity severity) {
  switch (severity) {
  case Severity::Error: return "error";
  case Severity::Warning: return "warning";
  case Severity::Remark: break;
  }
  return "remark";
}

std::string_view closestName(std::string_view name, std::span<const std::string> candidates) {
  std::string_view closest;
  size_t limit = name.size() / 3 + 1;
  const std::string wanted = withoutCase(name);
  for (const std::string& candidate : candidates) {
    if (candidate == name || candidate.size() >= name.size() + limit ||
        name.size() >= candidate.size() + limit)
      continue;
    if (const size_t slips = slipsBetween(wanted, withoutCase(candidate)); slips < limit) {
      closest = candidate;
      limit = slips;
    }
  }
  return closest;
}

} // namespace hasten::check
