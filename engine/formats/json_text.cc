#include "engine/formats/json_text.h"

#include <simdjson.h>

#include <algorithm>

#include "common/cell_text.h"
#include "common/interrupt.h"
#include "common/limits.h"
#include "common/strings.h"
#include "engine/formats/number_text.h"

namespace entable::internal {
namespace {

// Splits text into strings, single marks and words. The token at the end is empty.
class JsonTokens {
 public:
  explicit JsonTokens(std::string_view text) : rest_(text) {}

  std::string_view Next() {
    CheckInterrupt();
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    const std::string_view token = rest_.substr(0, TokenSize());
    rest_.remove_prefix(token.size());
    return token;
  }

 private:
  std::size_t TokenSize() const {
    if (!rest_.starts_with('"')) {
      return std::max<std::size_t>(rest_.find_first_of("{}[]:,\" \t\r\n"), 1);
    }
    std::size_t i = 1;
    while (i < rest_.size() && rest_[i] != '"' && rest_[i] != '\n') i += rest_[i] == '\\' ? 2 : 1;
    return i + 1;
  }

  std::string_view rest_;
};

class JsonRepairer {
 public:
  explicit JsonRepairer(const SourceText& source)
      : source_(source), tokens_(source.text()), token_(tokens_.Next()) {}

  std::string Repair() {
    out_ = "[";
    while (!token_.empty()) {
      if (out_.size() > 1) out_ += ',';
      CopyValue(1);
    }
    out_ += ']';
    return std::move(out_);
  }

 private:
  void CopyToken() {
    out_ += token_;
    token_ = tokens_.Next();
  }

  [[noreturn]] void FailExpecting(std::string_view expected) const {
    std::string hint;
    if (token_.starts_with('/') || token_.starts_with('#')) hint = "JSON has no comments";
    if (token_.starts_with('\'')) hint = "JSON puts text in double quotes";
    if (token_.starts_with("```")) hint = "remove the Markdown code fence";
    if (out_.ends_with(',') && (token_ == "]" || token_ == "}")) {
      hint = "JSON allows no comma after the last item";
    }
    source_.FailAt(token_.data(),
                   Concat("expected ", expected, ", but found ",
                          token_.empty() ? "the end of the file" : ShowText(token_)),
                   std::move(hint));
  }

  [[noreturn]] void FailOnDepth() const {
    source_.FailAt(token_.data(), Concat("values are nested more than ", kMaxNesting, " deep"));
  }

  void CopyValue(int depth) {
    if (token_ != "{" && token_ != "[") return CopyScalar();
    if (depth > kMaxNesting) FailOnDepth();
    const bool object = token_ == "{";
    const std::string_view close = object ? "}" : "]";
    CopyToken();
    for (bool first = true; token_ != close; first = false) {
      if (!first) {
        if (token_ != ",") FailExpecting(object ? "',' or '}'" : "',' or ']'");
        CopyToken();
      }
      if (object) CopyKey();
      CopyValue(depth + 1);
    }
    CopyToken();
  }

  void CopyKey() {
    if (!token_.starts_with('"')) FailExpecting("a key in double quotes");
    CopyScalar();
    if (token_ != ":") FailExpecting("':'");
    CopyToken();
  }

  bool IsLongInteger() const {
    const std::string_view digits = token_.substr(token_.starts_with('-') ? 1 : 0);
    return !digits.empty() && digits[0] != '0' && std::ranges::all_of(digits, IsAsciiDigit);
  }

  void CopyScalar() {
    if (parser_.parse(Concat('[', token_, ']')).error() == simdjson::SUCCESS && !token_.empty()) {
      return CopyToken();
    }
    if (token_.starts_with('"')) {
      source_.FailAt(token_.data(),
                     "this string is not closed, or has a control character or a bad escape",
                     R"(write a backslash as \\, a tab as \t and a line break as \n)");
    }
    if (!IsNonFiniteWord(token_) && !IsLongInteger()) FailExpecting("a JSON value");
    out_ += '"';
    CopyToken();
    out_ += '"';
  }

  const SourceText& source_;
  JsonTokens tokens_;
  std::string_view token_;
  simdjson::dom::parser parser_;
  std::string out_;
};

}  // namespace

std::optional<std::string> JoinJsonLines(const SourceText& source) {
  std::string joined = "[";
  for (std::string_view rest = source.text(); !rest.empty();) {
    CheckInterrupt();
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    line = TrimBlanks(line);
    if (line.empty()) continue;
    if (!line.starts_with('{') || !line.ends_with('}')) return std::nullopt;
    if (joined.size() > 1) joined += ',';
    joined.reserve(source.text().size() + 2 * SourceText::kPadding);
    joined += line;
  }
  joined += ']';
  return joined;
}

std::string RepairJson(const SourceText& source) { return JsonRepairer(source).Repair(); }

const char* FindValueOfJsonKey(const SourceText& source, std::size_t ordinal) {
  JsonTokens tokens(source.text());
  for (std::string_view token = tokens.Next(); !token.empty(); token = tokens.Next()) {
    if (token == ":" && ordinal-- == 0) break;
  }
  return tokens.Next().data();
}

}  // namespace entable::internal
