#include "tools/shell/completion.h"

#include <algorithm>
#include <map>

#include "entable/syntax.h"
#include "tools/shell/dot_commands.h"
#include "tools/shell/format.h"
#include "tools/shell/text.h"

namespace entable::shell {
namespace {

using Words = std::vector<std::string>;

std::string_view LastWord(std::string_view text) {
  const auto in_word = [](char c) {
    return IsLetter(c) || IsDigit(c) || c == '_' || (c & 0x80) != 0;
  };
  return text.substr(std::find_if_not(text.rbegin(), text.rend(), in_word).base() - text.begin());
}

void AddNames(const Result<QueryResult>& names, Words& words) {
  if (!names) return;
  for (const auto& [name] : names->rows<std::string>()) words.push_back(name);
}

Words FieldsOf(World& world, std::string_view component) {
  const Result<QueryResult> fields = world.query("SELECT component, name FROM sys.fields");
  if (!fields) return {};
  Words words;
  for (const auto& [owner, name] : fields->rows<std::string, std::string>()) {
    if (LowerCase(owner) == LowerCase(component)) words.push_back(quote_name(name));
  }
  return words;
}

Words SchemaNames(World& world) {
  Words words = {"entity"};
  AddNames(world.query("SELECT name FROM sys.components"), words);
  AddNames(world.query("SELECT name FROM sys.fields"), words);
  std::transform(words.begin() + 1, words.end(), words.begin() + 1, quote_name);
  return words;
}

// What may stand where `word` has been started after `before`. The earlier of two spellings wins.
Words Vocabulary(World& world, std::string_view before, std::string_view word) {
  if (Trim(before) == ".format") return {kFormatNames.begin(), kFormatNames.end()};
  if (Trim(before) == ".timer") return {"on", "off"};
  if (before.ends_with('.')) {
    const Words fields = FieldsOf(world, LastWord(before.substr(0, before.size() - 1)));
    return fields.empty() ? SchemaNames(world) : fields;
  }
  Words words = SchemaNames(world);
  if (LooksLikeDotCommand(before) || before.ends_with("->")) return words;
  AddNames(world.query("SELECT name FROM sys.functions"), words);
  const bool lower = word == LowerCase(word);
  for (const std::string_view keyword : keywords()) {
    words.push_back(lower ? LowerCase(keyword) : std::string(keyword));
  }
  return words;
}

Completion Choose(std::string_view word, const Words& vocabulary) {
  const std::string start = LowerCase(word);
  std::map<std::string, std::string> matches;
  for (const std::string& choice : vocabulary) {
    const std::string key = LowerCase(choice);
    const bool matched = key.starts_with(start) || key.starts_with('"' + start);
    if (matched && choice == Visible(choice)) matches.emplace(key, choice);
  }
  Completion completion{.word = word};
  if (matches.empty()) return completion;
  for (const auto& [key, choice] : matches) completion.choices.push_back(choice);

  const std::string& first = matches.begin()->first;
  std::size_t shared = std::ranges::mismatch(first, matches.rbegin()->first).in1 - first.begin();
  while (shared > 0 && (first[shared] & 0xC0) == 0x80) --shared;  // not half a character
  completion.shared = completion.choices.front().substr(0, shared);
  return completion;
}

}  // namespace

Completion Complete(World& world, std::string_view before_cursor) {
  const std::string_view word = LastWord(before_cursor);
  const std::string_view before = before_cursor.substr(0, before_cursor.size() - word.size());
  if (before.ends_with('.') && Trim(before) == ".") {
    return Choose(before_cursor.substr(before.size() - 1), DotCommandNames());
  }
  return Choose(word, Vocabulary(world, before, word));
}

}  // namespace entable::shell
