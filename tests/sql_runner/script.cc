#include "tests/sql_runner/script.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "entable/syntax.h"
#include "tests/support/modes.h"

namespace entable::test {
namespace {

constexpr auto kExpectationKeys = std::to_array<std::pair<std::string_view, Expectation::Kind>>({
    {"rows", Expectation::Kind::kRowCount},
    {"columns", Expectation::Kind::kColumns},
    {"types", Expectation::Kind::kTypes},
    {"changed", Expectation::Kind::kChanged},
    {"warning", Expectation::Kind::kWarning},
    {"warnings", Expectation::Kind::kWarningCount},
    {"plan has", Expectation::Kind::kPlanHas},
    {"plan lacks", Expectation::Kind::kPlanLacks},
    {"error", Expectation::Kind::kError},
    {"message", Expectation::Kind::kMessage},
    {"hint", Expectation::Kind::kHint},
    {"at", Expectation::Kind::kPlace},
});

// One or two lower-case words. Prose is told from a misspelt key by its capital or its length.
bool LooksLikeKey(std::string_view text) {
  return !text.empty() && std::ranges::count(text, ' ') <= 1 &&
         std::ranges::all_of(text, [](char c) { return c == ' ' || (c >= 'a' && c <= 'z'); });
}

Lines ReadModeNames(std::string_view list) {
  Lines names = Split(list, ',');
  for (const std::string& name : names) ModeNamed(name);
  return names;
}

Step& LastStep(Script& script) {
  if (script.steps.empty()) throw std::runtime_error("no statement comes before this comment");
  return script.steps.back();
}

void ReadKeyedComment(std::string_view key, std::string_view text, Script& script) {
  if (key == "skip file") {
    script.skipped_modes = ReadModeNames(text);
  } else if (key == "skip") {
    LastStep(script).skipped_modes = ReadModeNames(text);
  } else if (key == "file") {
    script.inputs.push_back({.name = std::string(text)});
  } else if (key == "with") {
    LastStep(script).parameters.emplace_back(text);
  } else {
    for (const auto& [name, kind] : kExpectationKeys) {
      if (name != key) continue;
      LastStep(script).expectations.push_back({kind, std::string(text)});
      return;
    }
    throw std::runtime_error(Cat({"'", key, ":' is not an expectation"}));
  }
}

// `comment` is what follows the two dashes.
void ReadComment(std::string_view comment, Script& script) {
  if (comment.starts_with('>')) {
    LastStep(script).rows.push_back(Join(Split(comment.substr(1), '|'), " | "));
  } else if (comment.starts_with('|')) {
    if (script.inputs.empty()) throw std::runtime_error("no '-- file:' comes before this line");
    comment.remove_prefix(comment.starts_with("| ") ? 2 : 1);
    script.inputs.back().content.append(comment).append("\n");
  } else if (const std::size_t colon = comment.find(':'); colon != std::string_view::npos) {
    const std::string_view key = Trim(comment.substr(0, colon));
    if (LooksLikeKey(key)) ReadKeyedComment(key, Trim(comment.substr(colon + 1)), script);
  }
}

// Blanks all but the ```sql blocks, so that lines keep their numbers.
void KeepSqlBlocks(Lines& lines) {
  bool inside = false;
  for (std::string& line : lines) {
    const bool is_fence = Trim(line).starts_with("```");
    if (is_fence) inside = Trim(line) == "```sql";
    if (is_fence || !inside) line.clear();
  }
}

}  // namespace

Script ReadScript(const std::filesystem::path& path) {
  Lines lines = ReadLines(path);
  if (path.extension() == ".md") KeepSqlBlocks(lines);

  Script script{.name = path.string()};
  bool unfinished = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = Trim(lines[i]);
    if (unfinished || !(line.empty() || line.starts_with("--"))) {
      if (!unfinished) script.steps.push_back({.line = i + 1});
      unfinished = !is_complete(script.steps.back().sql.append(lines[i]).append("\n"));
    } else if (!line.empty()) {
      try {
        ReadComment(line.substr(2), script);
      } catch (const std::runtime_error& error) {
        throw std::runtime_error(
            Cat({script.name, ":", std::to_string(i + 1), ": ", error.what()}));
      }
    }
  }
  if (unfinished) {
    throw std::runtime_error(Cat({script.name, ":", std::to_string(script.steps.back().line),
                                  ": this statement has no closing semicolon"}));
  }
  return script;
}

}  // namespace entable::test
