#include "common/label_table.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "common/strings.h"
#include "entable/detail/strings.h"

namespace entable::internal {

std::string LabelTable::Pack(std::string_view name, std::span<const std::string> labels) {
  std::vector<std::uint32_t> words(1 + labels.size(), static_cast<std::uint32_t>(labels.size()));
  std::iota(words.begin() + 1, words.end(), 0);
  std::sort(words.begin() + 1, words.end(),
            [&](std::uint32_t a, std::uint32_t b) { return labels[a] < labels[b]; });
  std::string texts;
  words.push_back(0);
  for (const std::string& label : labels) words.push_back(texts.append(label).size());
  words.push_back(texts.append(name).size());
  const std::string_view head(reinterpret_cast<const char*>(words.data()),
                              words.size() * sizeof words[0]);
  return Concat(head, texts);
}

std::uint32_t LabelTable::Word(std::size_t position) const {
  std::uint32_t word = 0;
  std::memcpy(&word, packed_.data() + position * sizeof word, sizeof word);
  return word;
}

std::string_view LabelTable::operator[](std::uint32_t code) const {
  const std::size_t texts = (2 * std::size_t{size_} + 3) * sizeof(std::uint32_t);
  const std::uint32_t begin = Word(1 + size_ + code);
  return packed_.substr(texts + begin, Word(2 + size_ + code) - begin);
}

std::optional<std::int32_t> LabelTable::Find(std::string_view label) const {
  for (std::uint32_t low = 0, high = size_; low < high;) {
    const std::uint32_t middle = (low + high) / 2;
    const std::uint32_t code = Word(1 + middle);
    const int order = (*this)[code].compare(label);
    if (order == 0) return code;
    if (order < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return std::nullopt;
}

std::int32_t LabelTable::Require(std::string_view label, Span span) const {
  if (const std::optional<std::int32_t> code = Find(label)) return *code;
  std::vector<std::string> labels;
  for (std::uint32_t code = 0; code < size_; ++code) labels.push_back(Quote((*this)[code], '\''));
  Fail(ErrorCode::invalid_cast,
       Concat(Quote(Abbreviate(label), '\''), " is not a label of ", name(), ", which has ",
              labels.empty() ? "none" : ListNames(labels)),
       span, Concat("ALTER TYPE ", Abbreviate(name()), " ADD VALUE adds one"));
}

}  // namespace entable::internal
