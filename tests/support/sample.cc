#include "tests/support/sample.h"

#include <fstream>
#include <iterator>
#include <stdexcept>

#include "parser/lexer.h"

namespace entable::test {

World MakeSampleWorld(const Mode& mode, const Options& options) {
  World world = internal::WorldAccess::Make(options, mode.tuning);
  world.query(mode.settings).value();
  world.query(ReadBytes(ENTABLE_TESTS "/sample/world.sql")).value();
  return world;
}

std::vector<Lines> SampleScripts() {
  std::vector<Lines> scripts;
  const std::string text = ReadBytes(ENTABLE_TESTS "/sample/statements.sql") + '\n';
  for (std::size_t start = 0, end = 0; (end = text.find("\n\n", start)) != std::string::npos;
       start = end + 2) {
    const Lines script = SplitStatements(text.substr(start, end - start));
    if (!script.empty()) scripts.push_back(script);
  }
  return scripts;
}

Lines SplitStatements(std::string_view sql) {
  namespace grammar = internal::grammar;
  grammar::Lexer lexer(sql);
  Lines statements;
  for (grammar::Token token = lexer.NextAfterSemicolons(); token.id != grammar::kEndToken;
       token = lexer.NextAfterSemicolons()) {
    internal::Span span = token.span;
    for (grammar::StatementBoundary boundary;
         token.id != grammar::kEndToken && !boundary.IsAt(token.id); token = lexer.Next()) {
      span.end = token.span.end;
    }
    statements.emplace_back(sql.substr(span.begin, span.end - span.begin));
  }
  return statements;
}

std::string ReadBytes(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace entable::test
