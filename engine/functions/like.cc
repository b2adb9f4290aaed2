// LIKE and ILIKE. A pattern is the segments between its % signs. The first and the last are pinned
// to the ends of the text and each other takes its leftmost match, so nothing backtracks: time is
// linear, or the text times the segment where a middle segment has a _.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/failure.h"
#include "common/reservation.h"
#include "common/strings.h"
#include "engine/functions/builtins.h"
#include "engine/functions/row_function.h"
#include "engine/functions/utf8.h"

namespace entable::internal {
namespace {

void AssignLowerCase(std::string_view text, std::string& out) {
  out.resize(SizeInCase(text, LetterCase::kLower));
  ChangeCase(text, LetterCase::kLower, out.data());
}

class LikePattern {
 public:
  explicit LikePattern(bool ignore_case) : ignore_case_(ignore_case) {}

  void Compile(std::string_view pattern, std::string_view escape) {
    if (CountCharacters(escape) > 1) {
      Fail(ErrorCode::invalid_argument,
           Concat("the escape of LIKE must be one character or none, not ",
                  Quote(Abbreviate(escape), '\'')));
    }
    const Reservation memory(pattern.size());
    code_.clear();
    for (std::string_view rest = pattern; !rest.empty();) {
      const std::string_view character = TakeCharacter(rest);
      meter_.Spend(character.size());
      if (character == escape) {
        if (rest.empty()) FailOnLastEscape(pattern);
        AppendLiteral(TakeCharacter(rest));
      } else if (character == "%") {
        if (!code_.ends_with(kAnyText)) code_ += kAnyText;
      } else if (character == "_") {
        code_ += kAnyCharacter;
      } else {
        AppendLiteral(character);
      }
    }
    Split();
  }

  void MatchAll(const KernelCall& call) {
    const Text* texts = call.args[0].cells<Text>();
    const auto is_ruled_out = [texts, out = static_cast<Bool*>(call.out), mask = head_mask_,
                               head = head_](std::size_t row) {
      out[row] = 0;
      return (texts[row].word(0) & mask) != head;
    };
    const auto decide_by = [&](auto test) {
      DecideInTwoSteps(call, is_ruled_out,
                       [&](std::size_t row) { return test(texts[row].view()); });
    };
    // The two commonest patterns are 'text%' and '%text%'.
    const bool simple = !ignore_case_ && has_gap_ && last_.empty() &&
                        code_.find(kAnyCharacter) == std::string::npos;
    if (simple && middle_.empty()) {
      decide_by([&](std::string_view text) {
        meter_.Spend(first_.size());
        return text.starts_with(first_);
      });
    } else if (simple && first_.empty() && middle_.size() == 1) {
      decide_by([&, part = middle_[0].literal](std::string_view text) {
        meter_.Spend(text.size());
        return FindPart(text, part) != std::string_view::npos;
      });
    } else {
      decide_by([&](std::string_view text) { return Matches(text); });
    }
  }

  bool Matches(std::string_view text) {
    meter_.Spend(text.size() + code_.size());
    if (ignore_case_) {
      AssignLowerCase(text, lowered_);
      text = lowered_;
    }
    if (!TakePrefix(text, first_)) return false;
    if (!has_gap_) return text.empty();
    if (!TakeSuffix(text, last_)) return false;
    return std::ranges::all_of(middle_,
                               [&](const Segment& each) { return TakeThrough(text, each); });
  }

 private:
  struct Segment {
    std::string_view literal;  // up to the first _
    std::string_view rest;
  };

  // Bytes that UTF-8 never uses.
  static constexpr char kAnyText = '\xFF';
  static constexpr char kAnyCharacter = '\xFE';

  [[noreturn]] static void FailOnLastEscape(std::string_view pattern) {
    Fail(ErrorCode::invalid_argument,
         Concat("the LIKE pattern ", Quote(Abbreviate(pattern), '\''),
                " ends with its escape character"),
         {}, "write the escape character twice to match it");
  }

  static std::string_view TakeCharacter(std::string_view& text) {
    const std::string_view character = FirstCharacters(text, 1);
    text.remove_prefix(character.size());
    return character;
  }

  void AppendLiteral(std::string_view character) {
    if (ignore_case_) AssignLowerCase(character, lowered_);
    code_ += ignore_case_ ? lowered_ : character;
  }

  void Split() {
    const std::string_view code = code_;
    std::size_t gap = code.find(kAnyText);
    const std::size_t last_gap = code.rfind(kAnyText);
    has_gap_ = gap != std::string_view::npos;
    first_ = code.substr(0, gap);
    last_ = code.substr(last_gap + 1);
    middle_.clear();
    while (gap != last_gap) {
      meter_.Spend(sizeof(Segment));
      const std::size_t begin = gap + 1;
      gap = code.find(kAnyText, begin);
      const std::string_view segment = code.substr(begin, gap - begin);
      const std::string_view literal = segment.substr(0, segment.find(kAnyCharacter));
      middle_.push_back({literal, segment.substr(literal.size())});
    }
    // A cell holds its first bytes itself, after its size, so most texts need not be followed.
    const std::string_view head = first_.substr(0, ignore_case_ ? 0 : first_.find(kAnyCharacter));
    const std::size_t bits = 8 * std::min<std::size_t>(head.size(), 4);
    head_mask_ = ((std::uint64_t{1} << bits) - 1) << 32;
    head_ = Text(head).word(0) & head_mask_;
  }

  static bool TakePrefix(std::string_view& text, std::string_view segment) {
    for (const char byte : segment) {
      if (text.empty() || (byte != kAnyCharacter && byte != text.front())) return false;
      text.remove_prefix(byte == kAnyCharacter ? FirstCharacters(text, 1).size() : 1);
    }
    return true;
  }

  static bool TakeSuffix(std::string_view& text, std::string_view segment) {
    for (std::size_t i = segment.size(); i-- > 0;) {
      const char byte = segment[i];
      if (text.empty() || (byte != kAnyCharacter && byte != text.back())) return false;
      text.remove_suffix(byte == kAnyCharacter ? LastCharacters(text, 1).size() : 1);
    }
    return true;
  }

  // Removes everything up to the end of the segment's first match.
  bool TakeThrough(std::string_view& text, const Segment& segment) {
    const std::string_view literal = segment.literal;
    const std::size_t size = literal.size() + segment.rest.size();
    while (text.size() >= size) {
      const std::size_t at = FindPart(text, literal);
      if (at == std::string_view::npos) return false;
      std::string_view rest = text.substr(at + literal.size());
      if (TakePrefix(rest, segment.rest)) {
        text = rest;
        return true;
      }
      text.remove_prefix(at);
      TakeCharacter(text);
      meter_.Spend(size);
    }
    return false;
  }

  bool ignore_case_;
  std::string code_;
  bool has_gap_ = false;
  std::string_view first_;  // these are parts of code_
  Array<Segment> middle_;
  std::string_view last_;
  std::uint64_t head_ = 0;
  std::uint64_t head_mask_ = 0;
  std::string lowered_;
  TextWorkMeter meter_;
};

template <bool kIgnoreCase>
void LikeKernel(const KernelCall& call) {
  const Text* texts = call.args[0].cells<Text>();
  const Text* patterns = call.args[1].cells<Text>();
  const Text* escapes = call.args.size() > 2 ? call.args[2].cells<Text>() : nullptr;
  LikePattern pattern(kIgnoreCase);
  const auto compile = [&](std::size_t row) {
    pattern.Compile(patterns[row].view(), escapes == nullptr ? "\\" : escapes[row].view());
  };
  // A faulty pattern is an error only if a row is wanted.
  if (std::ranges::all_of(call.args.subspan(1), &Vector::constant)) {
    const Bool* wanted = call.wanted != nullptr ? call.wanted : BoolVector(true).cells<Bool>();
    const auto first = static_cast<std::size_t>(std::find(wanted, wanted + call.count, 1) - wanted);
    try {
      if (first < call.count) compile(first);
    } catch (Failure& failure) {
      failure.row = first;
      throw;
    }
    return pattern.MatchAll(call);
  }
  std::optional<std::size_t> compiled;
  ComputeWantedRows<Bool>(call, [&](std::size_t row) {
    if (!compiled.has_value() || patterns[row] != patterns[*compiled] ||
        (escapes != nullptr && escapes[row] != escapes[*compiled])) {
      compile(row);
      compiled = row;
    }
    return pattern.Matches(texts[row].view());
  });
}

}  // namespace

void AddLike(FunctionRegistry& registry) {
  for (const std::size_t arity : {2, 3}) {
    Signature signature{.name = "like",
                        .parameters = std::vector(arity, Type::text),
                        .result = Type::boolean,
                        .can_fail = true};
    registry.Add(ScalarFunction{signature, LikeKernel<false>},
                 "Matches a pattern, in which % is any text and _ is one character.");
    signature.name = "ilike";
    registry.Add(ScalarFunction{signature, LikeKernel<true>}, "LIKE, ignoring case.");
  }
}

}  // namespace entable::internal
