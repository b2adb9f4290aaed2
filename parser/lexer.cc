#include "parser/lexer.h"

#include <algorithm>
#include <array>
#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/operator.hpp>
#include <cstdint>
#include <utility>

namespace entable::internal::grammar {
namespace {
namespace lexical {

namespace x3 = boost::spirit::x3;

// One byte of a set. X3's own character parsers follow the locale and assert on bytes above 127.
struct Byte : x3::parser<Byte> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  template <typename... Unused>
  bool parse(const char*& first, const char* last, const Unused&...) const {
    if (first == last) return false;
    const auto byte = static_cast<unsigned char>(*first);
    if ((members[byte / 64] >> byte % 64 & 1) == 0) return false;
    ++first;
    return true;
  }

  std::array<std::uint64_t, 4> members{};
};

constexpr Byte Range(unsigned low, unsigned high, Byte set = {}) {
  for (unsigned byte = low; byte <= high; ++byte) {
    set.members[byte / 64] |= std::uint64_t{1} << byte % 64;
  }
  return set;
}

constexpr Byte OneOf(std::string_view bytes, Byte set = {}) {
  for (const unsigned char byte : bytes) set = Range(byte, byte, set);
  return set;
}

constexpr Byte NoneOf(std::string_view bytes) {
  Byte set = OneOf(bytes);
  for (std::uint64_t& word : set.members) word = ~word;
  return set;
}

struct Is {
  template <typename Context>
  void operator()(const Context& context) const {
    x3::_val(context) = id;
  }
  TokenId id;
};

constexpr Byte kDigit = Range('0', '9');
constexpr Byte kLetter = OneOf("_", Range('a', 'z', Range('A', 'Z')));
constexpr Byte kContinuation = Range(0x80, 0xBF);

// No-break spaces, curly quotes, dashes and byte order marks come from pasting, and are no letters.
constexpr auto kPastedPunctuation = (OneOf("\xC2") >> OneOf("\xA0")) |
                                    (OneOf("\xE2") >> OneOf("\x80")) |
                                    (OneOf("\xEF") >> OneOf("\xBB") >> OneOf("\xBF"));
constexpr auto kForeignByte = &Range(0x80, 0xFF) >> !kPastedPunctuation >> Range(0x80, 0xFF);
constexpr auto kWordRest = Range('0', '9', kLetter) | kForeignByte;
constexpr auto kWord = (kLetter | kForeignByte) >> *kWordRest;

constexpr auto kFraction = OneOf(".") >> *kDigit;
constexpr auto kExponent = OneOf("eE") >> -OneOf("+-") >> +kDigit;
constexpr auto kHexNumber = OneOf("0") >> OneOf("xX") >>
                            +Range('a', 'f', Range('A', 'F', kDigit)) >> !kWordRest;
constexpr auto kNumber = (((+kDigit)[Is{kIntegerToken}] >> -kFraction[Is{kDecimalToken}]) |
                          (OneOf(".") >> +kDigit)[Is{kDecimalToken}]) >>
                         -kExponent[Is{kDecimalToken}] >> -(+kWordRest)[Is{kBadNumberToken}];

constexpr auto Quoted(std::string_view quote, TokenId id) {
  return OneOf(quote)[Is{kUnclosedToken}] >> *(NoneOf(quote) | (OneOf(quote) >> OneOf(quote))) >>
         -OneOf(quote)[Is{id}];
}

constexpr auto kSymbol = OneOf("(),.;{}+*/%^=&~") | (OneOf("<") >> -OneOf("=><")) |
                         (OneOf(">") >> -OneOf("=>")) | (OneOf("-") >> -OneOf(">")) |
                         (OneOf("!") >> OneOf("=")) | (OneOf("|") >> -OneOf("|")) |
                         (OneOf(":") >> OneOf(":"));
constexpr auto kParameter = OneOf("?") | (OneOf(":") >> kWord) | (OneOf("$") >> +kDigit);

constexpr auto kToken =
    (OneOf("xX") >> Quoted("'", kBlobToken)) | kWord[Is{kWordToken}] |
    kHexNumber[Is{kIntegerToken}] | kNumber | kSymbol[Is{kFirstSymbol}] |
    Quoted("'", kStringToken) | Quoted("\"", kQuotedNameToken) | kParameter[Is{kParameterToken}] |
    (OneOf("#") >> *kWordRest)[Is{kEntityToken}] | (NoneOf("") >> *kContinuation)[Is{kStrayToken}];

constexpr auto kBlanks = *(OneOf(" \t\n\r\f\v") | (OneOf("-") >> OneOf("-") >> *NoneOf("\n\r")));
constexpr auto kCommentOpen = OneOf("/") >> OneOf("*");
constexpr auto kCommentClose = OneOf("*") >> OneOf("/");

template <typename Parser>
bool Skip(const Parser& parser, const char*& first, const char* last) {
  return parser.parse(first, last, x3::unused, x3::unused, x3::unused);
}

// Comments nest. Counting them takes no stack, as a recursive rule would.
bool SkipRestOfComment(const char*& first, const char* last) {
  for (std::size_t depth = 1; depth > 0;) {
    if (first == last) return false;
    if (Skip(kCommentClose, first, last)) {
      --depth;
    } else if (Skip(kCommentOpen, first, last)) {
      ++depth;
    } else {
      ++first;
    }
  }
  return true;
}

constexpr char Upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

constexpr std::size_t kSlots = 1024;

constexpr std::size_t FirstSlot(std::string_view text) {
  const auto at = [&](std::size_t i) { return static_cast<unsigned char>(text[i]) | 0x20U; };
  return (at(0) * 131 + at(text.size() / 2) * 37 + at(text.size() - 1) * 7 + text.size()) % kSlots;
}

constexpr std::string_view TextOf(std::size_t id) {
  return id < kFirstKeyword ? kSymbols[id - kFirstSymbol] : kKeywords[id - kFirstKeyword];
}

// An open-addressed table of the symbols and keywords, where kEndToken is an empty slot.
constexpr auto kIdsBySlot = [] {
  std::array<TokenId, kSlots> ids{};
  for (std::size_t id = kFirstSymbol; id < kTokenIdCount; ++id) {
    std::size_t slot = FirstSlot(TextOf(id));
    while (ids[slot] != kEndToken) slot = (slot + 1) % kSlots;
    ids[slot] = static_cast<TokenId>(id);
  }
  return ids;
}();

TokenId IdOfWordOrSymbol(std::string_view text) {
  for (std::size_t slot = FirstSlot(text);; slot = (slot + 1) % kSlots) {
    const TokenId id = kIdsBySlot[slot];
    if (id == kEndToken) return kWordToken;
    if (std::ranges::equal(text, TextOf(id), [](char a, char b) { return Upper(a) == b; })) {
      return id;
    }
  }
}

// Leaves `start` at the token and `first` after it.
TokenId ReadToken(const char*& start, const char*& first, const char* last) {
  while (true) {
    Skip(kBlanks, first, last);
    start = first;
    if (!Skip(kCommentOpen, first, last)) break;
    if (!SkipRestOfComment(first, last)) return kUnclosedToken;
  }
  TokenId id = kEndToken;
  kToken.parse(first, last, x3::unused, id, x3::unused);
  return id == kWordToken || id == kFirstSymbol ? IdOfWordOrSymbol({start, first}) : id;
}

}  // namespace lexical
}  // namespace

Lexer::Lexer(std::string_view text, std::size_t position) : text_(text), position_(position) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (position == 0 && text.starts_with(kByteOrderMark)) position_ = kByteOrderMark.size();
}

Token Lexer::Next() {
  const char* first = text_.data() + position_;
  const char* start = first;
  TokenId id = lexical::ReadToken(start, first, text_.data() + text_.size());
  if (IsWord(id) && (previous_ == Id(".") || previous_ == Id("->"))) id = kWordToken;
  previous_ = id;
  position_ = first - text_.data();
  return {
      id,
      {static_cast<std::uint32_t>(start - text_.data()), static_cast<std::uint32_t>(position_)}};
}

Token Lexer::NextAfterSemicolons() {
  Token token = Next();
  while (token.id == Id(";")) token = Next();
  return token;
}

bool StatementBoundary::IsAt(TokenId id) {
  const TokenId previous = std::exchange(previous_, id);
  if (std::exchange(closed_body_, false) && id == Id("IF")) ++open_bodies_;
  const bool starts_statement = previous == kEndToken || previous == Id(";");
  if ((id == Id("SYSTEM") && (previous == Id("CREATE") || previous == Id("REPLACE"))) ||
      (id == Id("EACH") && previous == Id("FOR")) ||
      (id == Id("BEGIN") &&
       (starts_statement || previous == Id("THEN") || previous == Id("ELSE") ||
        previous == Id("ATOMIC") || previous == Id("EXPLAIN") || previous == Id("ANALYZE")))) {
    awaits_body_ = true;
  }
  if (previous == Id("BEGIN") && id == Id("ATOMIC") && std::exchange(awaits_body_, false))
    ++open_bodies_;
  if (id == Id(";")) {
    awaits_body_ = false;
    open_cases_ = 0;
    return open_bodies_ == 0;
  }
  if (open_bodies_ == 0 || previous == Id("AS")) return false;  // a column's label may be any word
  if (id == Id("CASE")) ++open_cases_;
  if (id != Id("END")) return false;
  closed_body_ = open_cases_ == 0;
  --(closed_body_ ? open_bodies_ : open_cases_);
  return false;
}

}  // namespace entable::internal::grammar
