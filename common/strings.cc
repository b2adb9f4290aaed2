#include "common/strings.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

namespace entable::internal {
namespace {

char LowerAscii(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// Some readers end a line at U+0085, U+2028 and U+2029.
bool IsControlOrLineBreak(char32_t code) {
  return code < ' ' || (code >= 0x7F && code < 0xA0) || code == 0x2028 || code == 0x2029;
}

void AppendJsonEscape(std::string& out, char32_t code) {
  out += '\\';
  if (code == '"' || code == '\\') {
    out += static_cast<char>(code);
  } else if (code == '\n' || code == '\t') {
    out += code == '\n' ? 'n' : 't';
  } else {
    out += 'u';
    for (const int shift : {12, 8, 4, 0}) out += "0123456789abcdef"[code >> shift & 15];
  }
}

}  // namespace

std::string JoinStrings(std::span<const std::string> pieces, std::string_view separator) {
  std::string out;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (i > 0) out += separator;
    out += pieces[i];
  }
  return out;
}

std::string ListNames(std::span<const std::string> names) {
  if (names.size() <= kMostNamesListed) return JoinStrings(names, ", ");
  return Concat(JoinStrings(names.first(kMostNamesListed), ", "), " and ",
                names.size() - kMostNamesListed, " more");
}

std::string CountOf(std::size_t count, std::string_view noun) {
  return Concat(count, " ", noun, count == 1 ? "" : "s");
}

std::string Quote(std::string_view text, char quote) {
  std::string out(1, quote);
  for (const char c : text) {
    if (c == quote) out += quote;
    out += c;
  }
  out += quote;
  return out;
}

void AppendJsonString(std::string& out, std::string_view text) {
  constexpr char32_t kReplacementCharacter = 0xFFFD;
  out += '"';
  while (!text.empty()) {
    if (const char c = text[0]; c >= ' ' && c <= '~' && c != '"' && c != '\\') {
      out += c;
      text.remove_prefix(1);
      continue;
    }
    const Character next = DecodeFirstCharacter(text);
    if (next.bytes == 1 || IsControlOrLineBreak(next.code)) {
      AppendJsonEscape(out, next.valid ? next.code : kReplacementCharacter);
    } else {
      out += text.substr(0, next.bytes);
    }
    text.remove_prefix(next.bytes);
  }
  out += '"';
}

std::string Abbreviate(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && IsContinuationByte(text[bytes])) --bytes;
  return Concat(text.substr(0, bytes), "...");
}

std::string FoldCase(std::string_view name) {
  std::string folded(name);
  std::ranges::transform(folded, folded.begin(), LowerAscii);
  return folded;
}

bool SameName(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, LowerAscii, LowerAscii);
}

// Insertions, deletions, replacements and swaps of neighbours.
std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> current(b.size() + 1);
  std::iota(previous.begin(), previous.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    current[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      current[j] = std::min(
          {previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        current[j] = std::min(current[j], older[j - 2] + 1);
      }
    }
    older.swap(previous);
    previous.swap(current);
  }
  return previous.back();
}

std::string SuggestName(std::string_view name, std::span<const std::string> candidates) {
  constexpr std::size_t kLongestCompared = 64;
  if (name.size() > kLongestCompared) return "";
  const std::string folded = FoldCase(name);
  std::size_t best_distance = std::min(name.size(), 2 + name.size() / 4);
  const std::string* best = nullptr;
  for (const std::string& candidate : candidates) {
    if (candidate.size() >= name.size() + best_distance) continue;
    const std::size_t distance = EditDistance(folded, FoldCase(candidate));
    if (distance < best_distance) {
      best_distance = distance;
      best = &candidate;
    }
  }
  return best == nullptr ? "" : Concat("did you mean ", *best, "?");
}

Character DecodeFirstCharacter(std::string_view text) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t size = utf8proc_iterate(bytes, std::ssize(text), &code);
  if (size < 0) return {.code = bytes[0], .valid = false};
  return {.code = static_cast<char32_t>(code), .bytes = static_cast<std::size_t>(size)};
}

std::size_t CountCharacters(std::string_view utf8) {
  return utf8.size() - std::ranges::count_if(utf8, IsContinuationByte);
}

std::size_t FindInvalidUtf8(std::string_view text) {
  std::size_t i = 0;
  while (i < text.size()) {
    std::uint64_t word = 0;
    if (i + sizeof word <= text.size()) {
      std::memcpy(&word, text.data() + i, sizeof word);
      if ((word & 0x8080'8080'8080'8080) == 0) {
        i += sizeof word;
        continue;
      }
    }
    const Character next = DecodeFirstCharacter(text.substr(i));
    if (!next.valid) return i;
    i += next.bytes;
  }
  return std::string_view::npos;
}

}  // namespace entable::internal
