#include "driver/html_page.h"

#include "driver/html_assets.h"
#include "driver/reports.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hasten::driver {
namespace {

constexpr FunctionStatus kStatuses[] = {FunctionStatus::Native, FunctionStatus::Mixed,
                                        FunctionStatus::Python};
constexpr size_t kFindingsShown = 5;
constexpr size_t kFunctionsTimed = 6;

/// The arguments are HTML already.
template <class... Arguments>
std::string fill(const char* form, const Arguments&... arguments) {
  return llvm::formatv(form, arguments...);
}

std::string badge(FunctionStatus status) {
  return fill(R"(<span class="badge {0}">{0}</span>)", statusName(status));
}
std::string lineId(size_t module, int line) { return fill("m{0}-L{1}", module, line); }
std::string functionId(size_t module, size_t function) { return fill("m{0}-f{1}", module, function); }
std::string pathHtml(const std::string& file) { return escapeHtml(displayPath(file)); }

std::string callsText(uint64_t calls) { return withSeparators(calls) + (calls == 1 ? " call" : " calls"); }

/// Short enough for a margin, as in "950", "12.5k" and "3.1M".
std::string shortCount(uint64_t count) {
  if (count < 10'000) return withSeparators(count);
  auto scaled = static_cast<double>(count) / 1000;
  const char* unit = "kMGTPE";
  for (; scaled >= 999.5; ++unit) scaled /= 1000;
  return fill(scaled < 99.95 ? "{0:F1}{1}" : "{0:F0}{1}", scaled, *unit);
}

/// An attribute that keeps the rest of a wrapped line to the right of its start.
std::string hangingIndent(std::string_view text) {
  constexpr size_t kWidest = 20;
  const std::string_view indent = text.substr(0, text.find_first_not_of(" \t"));
  const size_t width = indent.size() + 3 * std::ranges::count(indent, '\t');
  return width == 0 ? "" : fill(R"( style="--indent:{0}ch")", std::min(width, kWidest));
}

/// For each variable, its types in all of the specializations.
std::map<std::string, std::string> tipsOf(const FunctionReport& function) {
  std::map<std::string, std::set<std::string>> types;
  for (const InstanceReport& instance : function.instances)
    for (const VariableReport& variable : instance.variables)
      if (isWorthListing(variable))
        types[variable.name].insert(variable.type +
                                    (variable.form == variable.type ? "" : " (" + variable.form + ")"));
  std::map<std::string, std::string> tips;
  for (const auto& [name, all] : types) tips[name] = name + ": " + llvm::join(all, ", or ");
  return tips;
}

std::string variablesOf(const FunctionReport& function) {
  std::string html;
  for (const InstanceReport& instance : function.instances) {
    std::string rows;
    for (const VariableReport& variable : instance.variables)
      if (isWorthListing(variable))
        rows += fill(R"(<tr><th scope="row">{0}</th><td>{1}</td><td class="form-{2}">{2}</td></tr>)",
                     escapeHtml(variable.name), escapeHtml(variable.type), escapeHtml(variable.form));
    const bool isBody = function.name == "<module>";
    const std::string title = isBody ? "Variables" : "<code>" + escapeHtml(instance.signature) + "</code>";
    if (!rows.empty())
      html +=
          fill(R"(<details><summary>{0}</summary><table class="variables"><tr><th>Variable</th><th>Type</th>)"
               "<th>Form</th></tr>{1}</table></details>",
               title, rows);
    else if (!isBody)
      html += "<p>" + title + "</p>";
  }
  return html;
}

/// Those with the same help share a box.
std::string notesOf(const LineView& line) {
  std::string html;
  for (auto first = line.problems.begin(), last = first; first != line.problems.end(); first = last) {
    html += R"(<div class="note problem">)";
    std::set<std::string> messages;
    for (; last != line.problems.end() && last->code == first->code && last->help == first->help; ++last)
      if (messages.insert(last->message).second) html += "<p>" + proseToHtml(last->message) + "</p>";
    html += fill(R"(<p class="help">{0}<span class="code">{1}</span></p></div>)",
                 first->help.empty() ? "" : "<b>Help:</b> " + proseToHtml(first->help) + " ",
                 escapeHtml(first->code));
  }
  std::set<std::string> shown;
  for (const Remark& done : line.optimizations)
    if (shown.insert(done.code).second)
      html += fill(R"(<div class="note gain"><p><b>{0}:</b> {1}</p></div>)", escapeHtml(done.code),
                   proseToHtml(done.message));
  return html;
}

class PageWriter {
public:
  explicit PageWriter(const ProgramView& view) : view_(view) {
    for (const ModuleView& module : view.modules)
      for (const LineView& line : module.lines) longestLine_ = std::max(longestLine_, line.seen.seconds);
  }

  std::string document() const {
    const std::string title = view_.modules.empty() ? "" : pathHtml(view_.modules.front().file);
    std::string modules;
    for (size_t index = 0; index < view_.modules.size(); ++index) modules += listing(index);
    return fill(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0} · hasten explain</title>
<style>{1}</style></head>
<body class="{2}"><header class="bar"><a href="#summary"><b>hasten explain</b> <span>{0}</span></a>{3}</header>
<div class="page"><main>{4}{5}</main>{6}</div>
<script>{7}</script></body></html>
)",
                title, kPageStyle, view_.profile ? "profiled" : "plain", controls(), summary(title), modules,
                outline(), kPageScript);
  }

private:
  double percent(double seconds) const { return view_.seconds > 0 ? 100 * seconds / view_.seconds : 0; }
  std::string share(double seconds) const {
    if (seconds <= 0) return "";
    return percent(seconds) < 1 ? "&lt;1%" : fill("{0:F0}%", percent(seconds));
  }

  std::string controls() const {
    const char* const steps =
        R"(<button id="previous" aria-label="Previous slow line">↑ <kbd>p</kbd></button>)"
        R"(<button id="next" aria-label="Next slow line">↓ <kbd>n</kbd></button>)";
    return fill(R"(<div class="controls" hidden>{0}<button id="types" aria-pressed="false">Types</button>)"
                R"(<button id="theme" aria-pressed="false">Dark</button></div>)",
                view_.findings.empty() ? "" : steps);
  }

  std::string summary(const std::string& title) const {
    std::vector<std::string> facts;
    if (view_.user) facts.push_back("As <code>" + pathHtml(*view_.user) + "</code> uses it");
    facts.push_back(counted(view_.modules.size(), "module"));
    facts.push_back(counted(view_.findings.size(), "slow line"));
    if (view_.profile)
      facts.push_back(fill("{0} in {1} of <code>{2}</code>", durationText(view_.seconds),
                           counted(view_.profile->runs, "run"), pathHtml(view_.profile->file)));
    return fill(R"(<section id="summary"><h1>{0}</h1><p class="facts">{1}</p>{2}{3}{4}{5}</section>)", title,
                llvm::join(facts, " · "), staleWarning(), totals(), findings(), timedFunctions());
  }

  std::string staleWarning() const {
    size_t stale = 0;
    for (const ModuleView& module : view_.modules)
      stale += std::ranges::count(module.functions, true, &FunctionView::isStale);
    if (stale == 0) return "";
    return fill(
        R"(<p class="note problem">The figures leave out {0} that changed after the profile was made. )"
        "Run the program with <code>--profile</code> again.</p>",
        counted(stale, "function"));
  }

  std::string totals() const {
    constexpr const char* kMeanings[] = {"Machine code throughout", "Compiled, with calls into CPython",
                                         "Left as bytecode"};
    std::string bar;
    std::string tiles;
    for (const auto [index, status] : llvm::enumerate(kStatuses)) {
      size_t count = 0;
      double seconds = 0;
      for (const ModuleView& module : view_.modules)
        for (const FunctionView& function : module.functions)
          if (function.report->status == status) {
            ++count;
            seconds += function.seconds;
          }
      if (const double weight = view_.seconds > 0 ? percent(seconds) : static_cast<double>(count); weight > 0)
        bar += fill(R"(<i class="{0}" style="flex:{1:F2}"></i>)", statusName(status), weight * 100);
      const std::string figure =
          view_.seconds > 0
              ? fill("<b>{0:F0}%</b> of the time, in {1}", percent(seconds), counted(count, "function"))
              : fill("<b>{0}</b> {1}", count, count == 1 ? "function" : "functions");
      tiles += fill("<li>{0}<p>{1}</p><small>{2}</small></li>", badge(status), figure, kMeanings[index]);
    }
    return fill(R"(<div class="split" aria-hidden="true">{0}</div><ul class="tiles">{1}</ul>)", bar, tiles);
  }

  std::string findings() const {
    if (view_.findings.empty()) return "<h2>What to look at first</h2><p>No line is known to be slow.</p>";
    std::string first;
    std::string rest;
    for (const auto [rank, each] : llvm::enumerate(view_.findings))
      (rank < kFindingsShown ? first : rest) += finding(each);
    if (!rest.empty())
      rest = fill(R"(<details><summary>{0} more</summary><ol class="findings">{1}</ol></details>)",
                  view_.findings.size() - kFindingsShown, rest);
    const char* const order = view_.seconds > 0
                                  ? "By the time that the profile saw."
                                  : "By the depth of their loops. To rank by time, record a profile with "
                                    "<code>hasten run --profile</code> and give it to <code>--pgo</code>.";
    return fill(R"(<h2>What to look at first</h2><p class="facts">{0}</p><ol class="findings">{1}</ol>{2})",
                order, first, rest);
  }

  std::string costOf(const Finding& found, const FunctionView& function) const {
    if (found.seconds > 0) return "<b>" + share(found.seconds) + " of the time</b>";
    if (view_.seconds > 0) return function.seen && !function.hasShifted ? "no time seen" : "not measured";
    if (found.loopDepth == 0) return "in no loop of its own";
    return found.loopDepth == 1 ? "<b>in a loop</b>" : fill("<b>{0} loops deep</b>", found.loopDepth);
  }

  std::string finding(const Finding& found) const {
    const ModuleView& module = view_.modules[found.module];
    const LineView& line = module.lines[found.line];
    const FunctionReport& function = *module.functions[line.function].report;
    const Remark& lead = found.concernsFunction && function.reason ? *function.reason : line.problems.front();
    return fill(
        R"(<li><a href="#{0}"><span class="where"><b>{1}</b> {2}:{3}</span><span class="cost">{4}</span>)"
        R"(<span class="why">{5}{6}{7}</span></a></li>)",
        lineId(found.module, found.line), escapeHtml(function.name), pathHtml(module.file), found.line,
        costOf(found, module.functions[line.function]), found.concernsFunction ? "<b>Stays Python:</b> " : "",
        proseToHtml(lead.message),
        line.problems.size() > 1 ? fill(", and {0} more", line.problems.size() - 1) : "");
  }

  std::string timedFunctions() const {
    std::vector<std::pair<double, std::string>> rows;
    for (const auto [index, module] : llvm::enumerate(view_.modules))
      for (const auto [number, function] : llvm::enumerate(module.functions))
        if (function.seconds > 0)
          rows.emplace_back(
              function.seconds,
              fill(
                  R"(<tr><th scope="row"><a href="#{0}">{1}</a></th><td>{2}</td><td class="figure">{3}</td>)"
                  R"(<td class="figure">{4}</td><td class="figure heat" style="--heat:{5:F0}%">{6}</td></tr>)",
                  functionId(index, number),
                  escapeHtml(number == 0 ? displayPath(module.file) : function.report->name),
                  badge(function.report->status), shortCount(function.seen->calls),
                  durationText(function.seconds), percent(function.seconds), share(function.seconds)));
    if (rows.empty()) return "";
    std::ranges::sort(rows, std::greater());
    rows.resize(std::min(rows.size(), kFunctionsTimed));
    return fill(
        R"(<h2>Where the time goes</h2><p class="facts">Each includes what it calls, unless that was compiled too. )"
        R"(Counting slows a profiled run, and cheap lines most.</p><table class="times"><tr><th>Function</th>)"
        R"(<th>Status</th><th class="figure">Calls</th><th class="figure">Time</th><th class="figure">Share</th></tr>)"
        "{0}</table>",
        llvm::join(llvm::make_second_range(rows), ""));
  }

  std::string outline() const {
    std::string html = R"(<nav aria-label="Functions">)";
    for (const auto [index, module] : llvm::enumerate(view_.modules)) {
      html += fill(R"(<a class="file" href="#m{0}">{1}</a><ul>)", index, pathHtml(module.file));
      for (const auto [number, function] : llvm::enumerate(module.functions))
        html += fill(R"(<li><a href="#{0}"><i class="dot {1}" role="img" aria-label="{1}" title="{1}"></i>)"
                     "<span>{2}</span><small>{3}</small></a></li>",
                     functionId(index, number), statusName(function.report->status),
                     escapeHtml(function.report->name), share(function.seconds));
      html += "</ul>";
    }
    return html + "</nav>";
  }

  std::string card(size_t module, size_t index) const {
    const FunctionView& function = view_.modules[module].functions[index];
    const FunctionReport& report = *function.report;
    std::vector<std::string> figures;
    if (function.seen && function.seen->calls > 0) figures.push_back(callsText(function.seen->calls));
    if (function.seconds > 0)
      figures.push_back(durationText(function.seconds) + " · " + share(function.seconds));
    if (function.isStale) figures.emplace_back("changed since it was profiled");
    if (function.hasShifted) figures.emplace_back("its lines have moved since it was profiled");
    std::string reason;
    if (report.reason && report.status == FunctionStatus::Python)
      reason = R"(<p class="reason">)" + proseToHtml(report.reason->message) + "</p>";
    else if (report.status == FunctionStatus::Mixed && index == 0 && !hasProblems(view_.modules[module], 0))
      reason = R"(<p class="reason">it uses CPython only outside its loops</p>)";
    if (function.seen && !function.seen->arguments.empty() && report.instances.empty())
      reason += "<p>called with <code>" + escapeHtml(argumentsText(*function.seen)) + "</code></p>";
    return fill(
        R"(<div class="card {0}" id="{1}" tabindex="-1"><div class="head">{2}<h3>{3}</h3><small>{4}</small></div>{5}{6}</div>)"
        "\n",
        statusName(report.status), functionId(module, index), badge(report.status), escapeHtml(report.name),
        llvm::join(figures, " · "), reason, variablesOf(report));
  }

  static bool hasProblems(const ModuleView& module, size_t function) {
    return llvm::any_of(module.lines, [&](const LineView& line) {
      return line.function == function && !line.problems.empty();
    });
  }

  std::string margin(const LineProfile& seen) const {
    if (!view_.profile) return "";
    const std::string count = seen.count > 0 ? fill(R"(<span class="count" title="{0}">{1}</span>)",
                                                    withSeparators(seen.count), shortCount(seen.count))
                                             : R"(<span class="count"></span>)";
    if (seen.seconds <= 0) return count + R"(<span class="time"></span>)";
    return count + fill(R"(<span class="time heat" style="--heat:{0:F0}%">{1}</span>)",
                        100 * seen.seconds / longestLine_, durationText(seen.seconds));
  }

  std::string row(size_t index, int number, const std::map<std::string, std::string>& tips,
                  const std::string& lambdas) const {
    const ModuleView& module = view_.modules[index];
    const LineView& line = module.lines[number];
    std::vector<Span> marked;
    for (const Remark& remark : line.problems) marked.push_back(remark.span);
    const bool isBetween = line.function == 0 && !module.source.hasCode(number);
    const std::string status =
        isBetween ? "" : " " + statusName(module.functions[line.function].report->status);
    const std::string notes = notesOf(line) + lambdas;
    return fill(
        R"(<div class="line{0}{1}" id="{2}"{3}>{4}<a href="#{2}" tabindex="-1">{5}</a><code{8}>{6}</code>{7}</div>)"
        "\n",
        status, marked.empty() ? "" : " slow", lineId(index, number),
        marked.empty() ? "" : R"( tabindex="0")", margin(line.seen), number,
        module.source.html(number, marked, tips),
        notes.empty() ? "" : R"(<div class="notes">)" + notes + "</div>",
        hangingIndent(module.source.text(number)));
  }

  std::string listing(size_t index) const {
    const ModuleView& module = view_.modules[index];
    std::vector<std::map<std::string, std::string>> tips;
    for (const FunctionView& function : module.functions) tips.push_back(tipsOf(*function.report));
    std::string html = fill(R"(<section class="module" id="m{0}"><h2>{1}</h2><div class="listing">)", index,
                            pathHtml(module.file));
    html += card(index, 0);
    if (view_.profile)
      html +=
          R"(<div class="line heading"><span class="count">Count</span><span class="time">Time</span></div>)";
    size_t next = 1;
    for (int number = 1; number <= module.source.lineCount(); ++number) {
      std::string lambdas;
      for (; next < module.functions.size() && module.functions[next].firstLine == number; ++next)
        (isLambda(*module.functions[next].report) ? lambdas : html) += card(index, next);
      html += row(index, number, tips[module.lines[number].function], lambdas);
    }
    return html + "</div></section>\n";
  }

  const ProgramView& view_;
  double longestLine_ = 0;
};

} // namespace

std::string htmlPage(const ProgramView& view) { return PageWriter(view).document(); }

} // namespace hasten::driver
