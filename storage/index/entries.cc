#include "storage/index/entries.h"

#include <algorithm>

namespace entable::internal {
namespace {

std::uint64_t LeadingBytes(const Text& text) {
  const std::string_view bytes = text.view();
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < sizeof word; ++i) {
    word = word << 8 | (i < bytes.size() ? static_cast<unsigned char>(bytes[i]) : 0U);
  }
  return word;
}

}  // namespace

EntryLayout::EntryLayout(const Component& component, std::span<const IndexKey> keys) {
  for (const IndexKey& key : keys) {
    const Field& field = component.fields[key.field];
    if (!words.empty() && !field.not_null) words.push_back(Word::kNotNull);
    words.push_back(field.type == Type::text ? Word::kText : Word::kValue);
    if (field.type == Type::text) ++text_count;
  }
  words.push_back(Word::kValue);
}

bool EntryLayout::HasNull(EntryView entry) const {
  for (std::size_t i = 0; i < width(); ++i) {
    if (words[i] == Word::kNotNull && entry.words[i] == 0) return true;
  }
  return false;
}

void EntryBuilder::Clear() {
  words_.clear();
  texts_.clear();
}

void EntryBuilder::AddKey(const Vector& values, std::size_t row) {
  const bool null = values.is_null(row);
  if (layout_->words[size()] == EntryLayout::Word::kNotNull) words_.push_back(null ? 0 : 1);
  VisitCell(values.type, [&]<typename T>(T zero) {
    const T& cell = null ? zero : values.cells<T>()[row];
    if constexpr (std::same_as<T, Text>) {
      words_.push_back(LeadingBytes(cell));
      texts_.push_back(cell);
    } else {
      words_.push_back(OrderedBits(cell));
    }
  });
}

void EntryBuilder::AddNotNull() {
  if (layout_->words[size()] == EntryLayout::Word::kNotNull) words_.push_back(1);
}

void EntryList::Insert(std::size_t at, EntryView first, std::size_t count) {
  const std::size_t added = count * width_;
  words_.resize(words_.size() + added);
  std::uint64_t* gap = words_.begin() + at * width_;
  std::copy_backward(gap, words_.end() - added, words_.end());
  std::copy_n(first.words, added, gap);
  if (text_count_ != 0) texts_.Insert(at * text_count_, {first.texts, count * text_count_});
  size_ += static_cast<std::uint32_t>(count);
}

void EntryList::Erase(std::size_t at, std::size_t count) {
  std::uint64_t* gap = words_.begin() + at * width_;
  std::copy(gap + count * width_, words_.end(), gap);
  words_.resize(words_.size() - count * width_);
  if (text_count_ != 0) texts_.Erase(at * text_count_, count * text_count_);
  size_ -= static_cast<std::uint32_t>(count);
}

}  // namespace entable::internal
