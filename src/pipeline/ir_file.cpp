#include "pipeline/ir_file.h"

#include "ir/backend_rules.h"
#include "pipeline/image.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/Base64.h>

namespace hasten {
namespace {

using backend::Form;
using ir::stringToken;

/// Of the tokens before the last line, so that comments, spacing and a change of line ends do not count.
std::string digestOfTokens(std::string_view text) {
  constexpr size_t kDigestBytes = 12;
  llvm::BLAKE3 state;
  for (ir::Tokens tokens(text); !tokens.atEnd();)
    if (const std::string_view token = tokens.take(); token != "\n") {
      state.update(token);
      state.update(" ");
    }
  return llvm::toHex(state.final<kDigestBytes>(), true);
}

std::string bytesBlock(std::string_view bytes) {
  constexpr size_t kBytesPerLine = 75;
  std::string text = "{\n";
  for (size_t at = 0; at < bytes.size(); at += kBytesPerLine)
    text += "  \"" + llvm::encodeBase64(bytes.substr(at, kBytesPerLine)) + "\"\n";
  return text + "}\n";
}

std::string textBlock(llvm::StringRef lines) {
  std::string text = "{\n";
  for (const llvm::StringRef line : llvm::split(lines, '\n')) text += "  " + stringToken(line) + "\n";
  return text + "}\n";
}

std::string openingOf(const backend::Input& input, const Packaging& packaging) {
  std::string text = "runtime " + std::to_string(kRuntimeContract) + "\nform " +
                     std::string(kFormNames[static_cast<size_t>(input.form)]) + " " +
                     stringToken(packaging.name) + "\n";
  if (input.form == Form::Hosted)
    text +=
        "python " + stringToken(packaging.python) + " optimize " + std::to_string(packaging.optimize) + "\n";
  for (const std::string& symbol : input.extensionInits) text += "init " + stringToken(symbol) + "\n";
  return text;
}

std::string closingOf(const backend::Input& input, const Packaging& packaging) {
  std::string text = "\n";
  for (const ir::FunctionId id : input.origins.ids())
    if (const auto& [module, file, line, isPrelude] = input.origins[id]; !file.empty())
      text += "origin f" + std::to_string(id.index) + " " + stringToken(module) + " " + stringToken(file) +
              " " + std::to_string(line) + (isPrelude ? " prelude\n" : "\n");
  if (!input.header.empty()) text += "header " + textBlock(input.header);
  if (!input.manifest.empty()) text += "manifest " + textBlock(input.manifest);
  // Any other form's is made from the module, so that its format is free to change.
  if (input.form == Form::Hosted) text += "payload " + bytesBlock(input.payload);
  for (const auto& [name, place] : packaging.modules)
    text += "module " + stringToken(name) + " " + stringToken(place) + "\n";
  for (const auto& [place, file] : packaging.files)
    text +=
        "file " + stringToken(place) + (file.isExecutable ? " executable " : " ") + bytesBlock(file.content);
  return text;
}

bool isFileName(llvm::StringRef name) {
  return !name.empty() && name != "." && name != ".." && !name.contains('/') && !name.contains('\0');
}

class IrFileReader {
public:
  explicit IrFileReader(std::string_view text) : text_(text) {}

  IrFile read() && {
    ir::Surroundings surroundings{[this](ir::Tokens& tokens) { return readLine(tokens); }};
    auto parsed = ir::parse(text_, &surroundings);
    if (auto* error = std::get_if<ir::ParseError>(&parsed)) throw std::move(*error);
    if (endLine_ == 0)
      throw ir::ParseError{static_cast<int>(llvm::StringRef(text_).rtrim().count('\n')) + 1,
                           "the file stops before its `end` line"};
    backend::Input& input = file_.input;
    input.module = std::get<ir::Module>(std::move(parsed));
    file_.lines = std::move(surroundings.lines);
    if (const std::optional<ir::Violation> violation = ir::checkForBackends(input.module))
      throw ir::ParseError{file_.lines.at(violation->place), violation->message};
    checkWhole();
    if (input.form != Form::Hosted) input.payload = makeImage(input.module);
    if (input.form == Form::Library) input.libraryName = file_.packaging.name;
    return std::move(file_);
  }

private:
  void checkWhole() {
    backend::Input& input = file_.input;
    const std::vector<ir::Entry>& entries = input.module.entries;
    for (const auto& [id, origin] : origins_) {
      if (id >= input.module.functions.size()) throw ir::ParseError{origin.first, "no such function"};
      input.origins.resize(id + 1);
      input.origins.back() = origin.second;
    }
    for (const auto& [name, place] : file_.packaging.modules)
      if (!file_.packaging.files.contains(place))
        throw ir::ParseError{endLine_, "there is no `file` for the module " + stringToken(name)};
    if (input.form == Form::Executable && (entries.empty() || !entries.front().function))
      throw ir::ParseError{endLine_, "an executable needs an `entry` with a function"};
    if (file_.isSealed && digest_ != digestOfTokens(text_.substr(0, endOffset_)))
      throw ir::ParseError{endLine_,
                           "the file has changed since this digest was written; if it was edited on "
                           "purpose, leave only `end` on this line"};
  }

  bool readLine(ir::Tokens& tokens) {
    if (endLine_ != 0) tokens.expected("nothing after `end`");
    if (!std::exchange(isOpened_, true)) return readOpening(tokens), true;
    backend::Input& input = file_.input;
    if (tokens.accept("origin")) {
      readOrigin(tokens);
    } else if (tokens.accept("header")) {
      input.header = lines(tokens);
    } else if (tokens.accept("manifest")) {
      input.manifest = lines(tokens);
    } else if (input.form == Form::Hosted && tokens.accept("payload")) {
      input.payload = bytes(tokens);
    } else if (input.form == Form::Hosted && tokens.accept("init")) {
      if (!ir::isPlainSymbol(input.extensionInits.emplace_back(tokens.string())))
        tokens.fail("this is not the name of a C function");
    } else if (tokens.accept("module")) {
      const std::string name = tokens.string();
      if (!isFileName(name) || name.starts_with('.')) tokens.fail("this is not the name of a module");
      file_.packaging.modules[name] = place(tokens);
    } else if (tokens.accept("file")) {
      Packaging::File& file = file_.packaging.files[place(tokens)];
      file.isExecutable = tokens.accept("executable");
      file.content = bytes(tokens);
    } else if (tokens.peek() == "end") {
      endLine_ = tokens.line();
      endOffset_ = tokens.take().data() - text_.data();
      if ((file_.isSealed = tokens.peek().starts_with('"'))) digest_ = tokens.string();
    } else {
      return false;
    }
    return true;
  }

  void readOpening(ir::Tokens& tokens) {
    if (!tokens.accept("runtime")) tokens.expected("`runtime`, which `hasten emit ir` writes here");
    if (const ir::Wide contract = tokens.number(); contract != kRuntimeContract)
      tokens.fail("this IR calls version " + ir::toString(contract) +
                  " of the runtime, and this Hasten has version " + std::to_string(kRuntimeContract));
    tokens.endLine();
    tokens.expect("form");
    file_.input.form = tokens.word<Form>(kFormNames, "`hosted`, `executable` or `library`");
    Packaging& packaging = file_.packaging;
    if (!isFileName(packaging.name = tokens.string())) tokens.fail("this is not the name of a file");
    if (file_.input.form != Form::Hosted) return;
    tokens.endLine();
    tokens.expect("python");
    packaging.python = tokens.string();
    tokens.expect("optimize");
    packaging.optimize = tokens.numberOf<uint8_t>();
  }

  void readOrigin(ir::Tokens& tokens) {
    llvm::StringRef name = tokens.peek();
    uint32_t id = 0;
    if (!name.consume_front("f") || name.getAsInteger(10, id)) tokens.expected("a name like `f0`");
    tokens.take();
    origins_[id] = {tokens.line(),
                    {tokens.string(), tokens.string(), tokens.numberOf<int32_t>(), tokens.accept("prelude")}};
  }

  static std::string place(ir::Tokens& tokens) {
    std::string path = tokens.string();
    if (!llvm::all_of(llvm::split(path, '/'), isFileName))
      tokens.fail("this path does not stay in its directory");
    return path;
  }

  static std::vector<std::string> block(ir::Tokens& tokens, llvm::function_ref<std::string()> readRow) {
    std::vector<std::string> rows;
    tokens.expect("{");
    for (tokens.endLine(); !tokens.accept("}"); tokens.endLine()) rows.push_back(readRow());
    return rows;
  }

  static std::string lines(ir::Tokens& tokens) {
    return llvm::join(block(tokens, [&] { return tokens.string(); }), "\n");
  }

  static std::string bytes(ir::Tokens& tokens) {
    const auto decodeRow = [&] {
      const std::string row = tokens.string();
      std::vector<char> decoded;
      if (!llvm::isASCII(row) || llvm::errorToBool(llvm::decodeBase64(row, decoded)))
        tokens.fail("this is not Base64");
      return std::string(decoded.begin(), decoded.end());
    };
    return llvm::join(block(tokens, decodeRow), "");
  }

  std::string_view text_;
  IrFile file_;
  bool isOpened_ = false;
  /// With their lines.
  std::map<uint32_t, std::pair<int, backend::Origin>> origins_;
  int endLine_ = 0;
  size_t endOffset_ = 0;
  std::string digest_;
};

} // namespace

std::string printIrFile(const backend::Input& input, const Packaging& packaging, Seal seal) {
  std::string text = ir::print(input.module, ir::Names::Keep);
  text.insert(text.find('\n') + 1, openingOf(input, packaging));
  text += closingOf(input, packaging);
  return text + (seal == Seal::With ? "end \"" + digestOfTokens(text) + "\"\n" : "end\n");
}

std::variant<IrFile, ir::ParseError> readIrFile(std::string_view text) {
  try {
    return IrFileReader(text).read();
  } catch (ir::ParseError& error) {
    return std::move(error);
  }
}

} // namespace hasten
