// The text functions. They count characters from 1, and follow PostgreSQL at the edges.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_set>

#include "common/failure.h"
#include "common/limits.h"
#include "common/strings.h"
#include "engine/functions/builtins.h"
#include "engine/functions/row_function.h"
#include "engine/functions/text_builder.h"
#include "engine/functions/utf8.h"

namespace entable::internal {
namespace {

constexpr std::size_t kPartNotFound = std::string_view::npos;

// Anything past the longest text acts alike, and the result is safe to negate, add and multiply.
std::int64_t BoundCount(std::int64_t count) {
  constexpr auto kBound = static_cast<std::int64_t>(kMaxTextBytes) + 2;
  return std::clamp(count, -kBound, kBound);
}

std::int64_t TextLength(std::string_view text) {
  return static_cast<std::int64_t>(CountCharacters(text));
}

std::string_view LeftOf(std::string_view text, std::int64_t count) {
  if (count >= 0) return FirstCharacters(text, count);
  return text.substr(0, text.size() - LastCharacters(text, -BoundCount(count)).size());
}

std::string_view RightOf(std::string_view text, std::int64_t count) {
  if (count >= 0) return LastCharacters(text, count);
  return text.substr(FirstCharacters(text, -BoundCount(count)).size());
}

std::string_view SubstringFrom(std::string_view text, std::int64_t start) {
  return start <= 1 ? text : text.substr(FirstCharacters(text, start - 1).size());
}

std::string_view SubstringFor(std::string_view text, std::int64_t start, std::int64_t count) {
  if (count < 0) {
    Fail(ErrorCode::invalid_argument, Concat("a substring cannot have the length ", count));
  }
  // Positions before the first character count towards the length.
  if (start < 1) count = std::max<std::int64_t>(count + start, 1) - 1;
  return FirstCharacters(SubstringFrom(text, start), count);
}

// A long list is put in a set once it has been searched often.
class CharacterList {
 public:
  explicit CharacterList(std::string_view characters) : characters_(characters) {}

  bool Holds(std::string_view character) {
    if (character.empty()) return false;
    meter_.Spend(character.size());
    if (characters_.size() <= kFew || ++searches_ <= kFew)
      return FindPart(characters_, character) != kPartNotFound;
    if (!set_) FillSet();
    return set_->contains(character);
  }

 private:
  static constexpr std::size_t kFew = 64;

  void FillSet() {
    set_.emplace();
    for (std::string_view rest = characters_; !rest.empty(); rest = RightOf(rest, -1)) {
      meter_.Spend(1);
      set_->insert(FirstCharacters(rest, 1));
    }
  }

  std::string_view characters_;
  std::size_t searches_ = 0;
  std::optional<std::unordered_set<std::string_view>> set_;
  TextWorkMeter meter_;
};

template <bool kLeft, bool kRight>
std::string_view TrimCharacters(std::string_view text, std::string_view characters) {
  CharacterList list(characters);
  while (kLeft && list.Holds(FirstCharacters(text, 1))) text = RightOf(text, -1);
  while (kRight && list.Holds(LastCharacters(text, 1))) text = LeftOf(text, -1);
  return text;
}

template <bool kLeft, bool kRight>
void AddTrim(FunctionRegistry& registry, std::string_view name, std::string_view help) {
  registry.Add(TotalFunction<TrimCharacters<kLeft, kRight>>(name), help);
  registry.Add(
      TotalFunction(name,
                    [](std::string_view text) { return TrimCharacters<kLeft, kRight>(text, " "); }),
      help);
}

std::int64_t PositionOfPart(std::string_view text, std::string_view part) {
  const std::size_t at = FindPart(text, part);
  return at == kPartNotFound ? 0 : TextLength(text.substr(0, at)) + 1;
}

// Calls visit(field) for the texts between delimiters, until it returns false.
template <typename Visit>
void ForEachDelimited(std::string_view text, std::string_view delimiter, Visit visit) {
  TextWorkMeter meter;
  for (std::size_t begin = 0;;) {
    const std::size_t end = delimiter.empty() ? kPartNotFound : FindPart(text, delimiter, begin);
    if (!visit(text.substr(begin, end - begin)) || end == kPartNotFound) return;
    meter.Spend(delimiter.size());
    begin = end + delimiter.size();
  }
}

std::size_t CountDelimiters(std::string_view text, std::string_view delimiter) {
  std::size_t fields = 0;
  ForEachDelimited(text, delimiter, [&](std::string_view) { return ++fields != 0; });
  return fields - 1;
}

std::string_view SplitPart(std::string_view text, std::string_view delimiter, std::int64_t number) {
  if (number == 0) {
    Fail(ErrorCode::invalid_argument, "split_part has no field 0", {},
         "the first field is 1, and the last is -1");
  }
  if (number < 0) number += static_cast<std::int64_t>(CountDelimiters(text, delimiter)) + 2;
  std::string_view found;
  ForEachDelimited(text, delimiter, [&](std::string_view field) {
    if (number == 1) found = field;
    return --number > 0;
  });
  return found;
}

Text ReplaceParts(TextArena& arena, std::string_view text, std::string_view from,
                  std::string_view to) {
  const std::uint64_t matches = CountDelimiters(text, from);
  if (matches == 0) return Text(text);
  TextBuilder result(arena, text.size() - matches * from.size() + matches * to.size());
  std::string_view separator;
  ForEachDelimited(text, from, [&](std::string_view field) {
    result.Append(separator);
    result.Append(field);
    separator = to;
    return true;
  });
  return result.Finish();
}

template <LetterCase kTo>
Text TextInCase(TextArena& arena, std::string_view text) {
  TextBuilder result(arena, SizeInCase(text, kTo));
  result.AppendInCase(text, kTo);
  return result.Finish();
}

Text JoinTwoTexts(TextArena& arena, std::string_view a, std::string_view b) {
  TextBuilder result(arena, a.size() + b.size());
  result.Append(a);
  result.Append(b);
  return result.Finish();
}

Text JoinPresentTexts(TextArena& arena, std::string_view separator, std::span<const Vector> pieces,
                      std::size_t row) {
  std::uint64_t bytes = 0;
  for (const Vector& piece : pieces) {
    if (!piece.is_null(row)) bytes += separator.size() + piece.cells<Text>()[row].size();
  }
  if (bytes == 0) return {};
  TextBuilder result(arena, bytes - separator.size());
  std::string_view before;
  for (const Vector& piece : pieces) {
    if (piece.is_null(row)) continue;
    result.Append(before);
    result.Append(piece.cells<Text>()[row].view());
    before = separator;
  }
  return result.Finish();
}

template <bool kSeparated>
void ConcatKernel(const KernelCall& call) {
  TextWorkMeter meter;
  ComputeWantedRows<Text>(call, [&](std::size_t row) {
    const Vector& first = call.args[0];
    if (kSeparated && first.is_null(row)) {
      call.out_nulls[row] = 1;
      return Text();
    }
    const Text joined = kSeparated ? JoinPresentTexts(*call.arena, first.cells<Text>()[row].view(),
                                                      call.args.subspan(1), row)
                                   : JoinPresentTexts(*call.arena, "", call.args, row);
    meter.Spend(joined.size() + call.args.size());
    return joined;
  });
}

Text RepeatText(TextArena& arena, std::string_view text, std::int64_t times) {
  const std::uint64_t bytes = times <= 0 ? 0 : text.size() * BoundCount(times);
  TextBuilder result(arena, bytes);
  result.AppendCycle(text, bytes);
  return result.Finish();
}

Text ReverseText(TextArena& arena, std::string_view text) {
  TextBuilder result(arena, text.size());
  while (!text.empty()) {
    const std::string_view last = LastCharacters(text, 1);
    result.Append(last);
    text.remove_suffix(last.size());
  }
  return result.Finish();
}

template <bool kLeft>
Text PadText(TextArena& arena, std::string_view text, std::int64_t length, std::string_view fill) {
  length = BoundCount(std::max<std::int64_t>(length, 0));
  text = FirstCharacters(text, length);
  const std::int64_t missing = length - TextLength(text);
  const std::int64_t fill_length = TextLength(fill);
  if (missing == 0 || fill_length == 0) return Text(text);
  const std::uint64_t padding =
      missing / fill_length * fill.size() + FirstCharacters(fill, missing % fill_length).size();
  TextBuilder result(arena, text.size() + padding);
  if (!kLeft) result.Append(text);
  result.AppendCycle(fill, padding);
  if (kLeft) result.Append(text);
  return result.Finish();
}

template <bool kLeft>
void AddPad(FunctionRegistry& registry, std::string_view name, std::string_view help) {
  registry.Add(FallibleFunction<PadText<kLeft>>(name), help);
  registry.Add(FallibleFunction(name,
                                [](TextArena& arena, std::string_view text, std::int64_t length) {
                                  return PadText<kLeft>(arena, text, length, " ");
                                }),
               help);
}

Text CharacterOfCode(TextArena& arena, std::int64_t code) {
  if (code < 1 || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
    Fail(ErrorCode::invalid_argument, Concat("chr has no character with the code ", code), {},
         "codes go from 1 to 1114111, without the surrogates 55296 to 57343");
  }
  TextBuilder result(arena, 4);
  result.AppendCharacter(static_cast<char32_t>(code));
  return result.Finish();
}

std::int64_t FirstCode(std::string_view text) {
  return text.empty() ? 0 : DecodeFirstCharacter(text).code;
}

void AddTextMeasures(FunctionRegistry& registry) {
  using View = std::string_view;
  for (const View name : {"length", "char_length"}) {
    registry.Add(TotalFunction<TextLength>(name), "The number of characters.");
  }
  registry.Add(TotalFunction("octet_length",
                             [](View text) { return static_cast<std::int64_t>(text.size()); }),
               "The number of bytes in UTF-8.");
  for (const View name : {"strpos", "instr"}) {
    registry.Add(TotalFunction<PositionOfPart>(name),
                 "Where the second text first occurs in the first, from 1; 0 if it does not.");
  }
  registry.Add(
      TotalFunction("starts_with", [](View text, View part) { return text.starts_with(part); }),
      "Whether the first text begins with the second.");
  registry.Add(
      TotalFunction("ends_with", [](View text, View part) { return text.ends_with(part); }),
      "Whether the first text ends with the second.");
  registry.Add(
      TotalFunction("contains",
                    [](View text, View part) { return FindPart(text, part) != kPartNotFound; }),
      "Whether the second text occurs in the first.");
  registry.Add(TotalFunction<FirstCode>("ascii"),
               "The code point of the first character; 0 if there is none.");
}

void AddTextSlices(FunctionRegistry& registry) {
  constexpr std::string_view kSubstring =
      "The characters from a position, counted from 1, up to an optional length.";
  for (const std::string_view name : {"substr", "substring"}) {
    registry.Add(TotalFunction<SubstringFrom>(name), kSubstring);
    registry.Add(FallibleFunction<SubstringFor>(name), kSubstring);
  }
  registry.Add(TotalFunction<LeftOf>("left"),
               "The first n characters; for -n, all but the last n.");
  registry.Add(TotalFunction<RightOf>("right"),
               "The last n characters; for -n, all but the first n.");
  for (const std::string_view name : {"trim", "btrim"}) {
    AddTrim<true, true>(registry, name, "Removes spaces, or the given characters, from both ends.");
  }
  AddTrim<true, false>(registry, "ltrim",
                       "Removes spaces, or the given characters, from the start.");
  AddTrim<false, true>(registry, "rtrim", "Removes spaces, or the given characters, from the end.");
  registry.Add(FallibleFunction<SplitPart>("split_part"),
               "split_part(text, delimiter, n) is the nth field, from the end if n is negative.");
}

void AddTextMakers(FunctionRegistry& registry) {
  registry.Add(FallibleFunction<JoinTwoTexts>("||"), "Joins two texts.");
  const auto joiner = [](std::string_view name, std::size_t arity, auto kernel) {
    ScalarFunction function{{name, std::vector(arity, Type::text), Type::text}, kernel};
    function.variadic = true;
    function.can_fail = true;
    function.strict = false;
    return function;
  };
  registry.Add(joiner("concat", 1, ConcatKernel<false>), "Joins the arguments that are not NULL.");
  registry.Add(joiner("concat_ws", 2, ConcatKernel<true>),
               "Joins the later arguments that are not NULL, with the first between them.");
  registry.Add(TotalFunction<TextInCase<LetterCase::kLower>>("lower"),
               "The text in small letters.");
  registry.Add(TotalFunction<TextInCase<LetterCase::kUpper>>("upper"), "The text in capitals.");
  registry.Add(FallibleFunction<ReplaceParts>("replace"),
               "replace(text, from, to) replaces every occurrence.");
  registry.Add(FallibleFunction<RepeatText>("repeat"), "The text n times over.");
  registry.Add(TotalFunction<ReverseText>("reverse"), "The characters in reverse order.");
  AddPad<true>(registry, "lpad",
               "Cuts to n characters, or fills up on the left with spaces or the given text.");
  AddPad<false>(registry, "rpad",
                "Cuts to n characters, or fills up on the right with spaces or the given text.");
  registry.Add(FallibleFunction<CharacterOfCode>("chr"), "The character with this code point.");
}

}  // namespace

void AddTextFunctions(FunctionRegistry& registry) {
  AddTextMeasures(registry);
  AddTextSlices(registry);
  AddTextMakers(registry);
}

}  // namespace entable::internal
