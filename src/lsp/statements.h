// Splits source into logical lines and their tokens. Unlike Python's tokenizer it takes any text, and guesses
// where an open string or bracket was meant to end.
#pragma once

#include <string_view>
#include <vector>

namespace hasten::lsp {

/// A name, a number, a string without its prefix, or one character of anything else.
struct Token {
  /// A view of the source.
  std::string_view text;
  /// The quotes that a string lacks.
  std::string_view missingQuotes = {};

  bool isString() const { return text[0] == '"' || text[0] == '\''; }
  const char* end() const { return text.data() + text.size(); }
};

struct Statement {
  /// Never empty.
  std::vector<Token> tokens;
  int line = 0;
  int endLine = 0;
  int indent = 0;
  bool lacksBracket = false;

  std::string_view firstWord() const { return tokens.front().text; }
  bool opensBlock() const { return tokens.back().text == ":"; }
  /// From its first token to its last.
  std::string_view text() const { return {tokens.front().text.data(), tokens.back().end()}; }
};

/// The lines of `source` end in LF.
std::vector<Statement> splitStatements(std::string_view source);

} // namespace hasten::lsp
