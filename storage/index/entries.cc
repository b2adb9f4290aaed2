#include "storage/index/entries.h"

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>
#include <cstring>
#include <functional>
#include <utility>

#include "common/assert.h"
#include "common/interrupt.h"
#include "common/radix_sort.h"
#include "storage/page/physical_type.h"
#include "storage/schema/catalog.h"

namespace entable::internal {
namespace {

constexpr std::uint32_t kWordBits = 64;

// In their place in the word, once shifted by Key::value.
template <typename T>
std::uint64_t BitsOfKey(const EntryLayout::Key& key, const void* value) {
  T cell;
  std::memcpy(static_cast<void*>(&cell), value, sizeof cell);
  if constexpr (std::same_as<T, Text>) {
    std::array<unsigned char, sizeof(std::uint64_t)> bytes{};
    std::memcpy(bytes.data(), cell.data(), bytes.size());  // a short text is followed by zeros
    return boost::endian::load_big_u64(bytes.data());
  } else if constexpr (std::same_as<T, Entity>) {
    return key.is_link_end ? cell.slot() : cell.bits();
  } else {
    return OrderedBits(cell);
  }
}

template <typename Record>
void SortByFirstWord(std::span<Record> records) {
  Array<Record> spare(records.size());
  RadixSort<Record>(records, spare, [](const Record& record) { return record[0]; });
}

// And then each run of ties by `less`.
template <typename Record, typename Less>
void SortRecords(std::span<Record> records, const Less& less) {
  SortByFirstWord(records);
  std::size_t steps = 0;
  for (auto first = records.begin(), end = first; first != records.end(); first = end) {
    while (end != records.end() && (*end)[0] == (*first)[0]) ++end;
    if (end - first == 1 || std::is_sorted(first, end, less)) continue;
    std::sort(first, end, [&](const Record& a, const Record& b) {
      if (++steps % (1 << 18) == 0) CheckInterrupt();
      return less(a, b);
    });
  }
}

}  // namespace

EntryLayout::EntryLayout(const Component& component, std::span<const IndexKey> keys) {
  std::uint32_t room = 0;  // in the last word
  const auto take = [&](std::uint32_t bits) {
    if (bits > room) {
      ++width_;
      room = kWordBits;
    }
    room -= bits;
    return Bits{static_cast<std::uint32_t>(width_ - 1), room};
  };
  for (const IndexKey& index_key : keys) {
    const Field& field = component.fields[index_key.field];
    Key key{.field = index_key.field,
            .is_text = PhysicalTypeOf(field.type) == PhysicalType::kHandle,
            .is_link_end = IsLinkEnd(component, index_key.field),
            .has_flag = !keys_.empty() && !field.not_null,
            .text = static_cast<std::uint32_t>(text_words_.size())};
    if (key.has_flag) key.flag = take(1);
    key.value =
        take(key.is_link_end ? kSlotBits
                             : std::min<std::uint32_t>(kWordBits, 8 * CellBytes(field.type)));
    if (key.is_text) text_words_.push_back(key.value.word);
    keys_.push_back(key);
  }
  take(kSlotBits);
}

int EntryLayout::Compare(EntryView a, EntryView b, std::uint32_t ignored) const {
  std::size_t text = 0;
  for (std::size_t i = 0; i + 1 < width_; ++i) {
    if (a.words[i] != b.words[i]) return a.words[i] < b.words[i] ? -1 : 1;
    if (text == text_words_.size() || text_words_[text] != i) continue;
    if (!(a.texts[text] == b.texts[text])) return a.texts[text] < b.texts[text] ? -1 : 1;
    ++text;
  }
  const std::uint64_t last_a = a.words[width_ - 1] >> ignored;
  const std::uint64_t last_b = b.words[width_ - 1] >> ignored;
  return static_cast<int>(last_a > last_b) - static_cast<int>(last_a < last_b);
}

bool EntryLayout::HasNull(EntryView entry) const {
  return std::ranges::any_of(keys_, [&](const Key& key) {
    return key.has_flag && (entry.words[key.flag.word] >> key.flag.shift & 1) == 0;
  });
}

std::uint64_t EntryLayout::HashKeys(EntryView entry) const {
  std::uint64_t hash = MixBits(entry.words[width_ - 1] >> kSlotBits);
  for (std::size_t i = 0; i + 1 < width_; ++i) hash = MixBits(hash + entry.words[i]);
  for (std::size_t i = 0; i < text_count(); ++i) hash = MixBits(hash + HashCell(entry.texts[i]));
  return hash;
}

void EntryBuilder::Clear() {
  added_ = 0;
  std::ranges::fill(words_, 0);
  std::ranges::fill(texts_, Text());
}

void EntryBuilder::AddKey(const Vector& value) {
  const EntryLayout::Key& key = layout_->keys()[added_];
  if (value.is_null(0)) {
    ENTABLE_ASSERT(key.has_flag);
  } else {
    AddNotNull();
    if (key.is_text) texts_[key.text] = *value.cells<Text>();
    words_[key.value.word] |=
        VisitCell(value.type, [&]<typename T>(T) { return BitsOfKey<T>(key, value.data); })
        << key.value.shift;
  }
  ++added_;
}

void EntryBuilder::AddNotNull() {
  const EntryLayout::Key& key = layout_->keys()[added_];
  if (key.has_flag) words_[key.flag.word] |= std::uint64_t{1} << key.flag.shift;
}

// No UTF-8 text has a word of all ones, so the texts that follow are never compared.
void EntryBuilder::RaiseRest() {
  std::size_t word = 0;
  if (added_ != 0) {
    const EntryLayout::Bits last = layout_->keys()[added_ - 1].value;
    words_[last.word] |= (std::uint64_t{1} << last.shift) - 1;
    word = last.word + 1;
  }
  for (; word < words_.size(); ++word) words_[word] = ~std::uint64_t{0};
}

void EntryList::Append(const EntryLayout& layout, std::span<const Entity> ids, KeyReader key_of) {
  const std::size_t width = width_;
  words_.resize((size_ + ids.size()) * width, 0);
  std::uint64_t* const words = &words_[size_ * width];
  Text* const texts = text_count_ != 0 ? texts_.AppendEmpty(ids.size() * text_count_) : nullptr;
  size_ += ids.size();
  for (const EntryLayout::Key& key : layout.keys()) {
    const Vector values = key_of(key.field);
    const bool is_first = &key == layout.keys().data();
    if (is_first && values.nulls != nullptr) may_have_struck_ = true;
    VisitCell(values.type, [&]<typename T>(T) {
      for (std::size_t i = 0; i < ids.size(); ++i) {
        const std::size_t row = values.constant ? 0 : i;
        if (values.is_null(row)) continue;
        std::uint64_t* entry = words + i * width;
        if (is_first) entry[width - 1] = ids[i].slot();
        if (key.has_flag) entry[key.flag.word] |= std::uint64_t{1} << key.flag.shift;
        entry[key.value.word] |= BitsOfKey<T>(key, values.cells<T>() + row) << key.value.shift;
        if constexpr (std::same_as<T, Text>)
          AssignText(texts[i * text_count_ + key.text], values.cells<Text>()[row]);
      }
    });
  }
}

void EntryList::Compact() noexcept {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < size_; ++i) {
    if (static_cast<std::uint32_t>(words_[(i + 1) * width_ - 1]) == 0) continue;
    if (kept++ == i) continue;
    std::copy_n(&words_[i * width_], width_, &words_[(kept - 1) * width_]);
    Text* texts = texts_.mutable_data();
    std::swap_ranges(texts + i * text_count_, texts + (i + 1) * text_count_,
                     texts + (kept - 1) * text_count_);
  }
  if (kept != size_) Truncate(kept);
}

void EntryList::Sort(const EntryLayout& layout) {
  std::size_t in_order = 1;
  while (in_order < size_ && layout.Less((*this)[in_order - 1], (*this)[in_order])) ++in_order;
  if (in_order >= size_) return;
  using Word = std::array<std::uint64_t, 1>;
  using Pair = std::array<std::uint64_t, 2>;
  if (width_ == 1) return SortByFirstWord<Word>({reinterpret_cast<Word*>(words_.data()), size_});
  if (width_ == 2 && text_count_ == 0)
    return SortRecords<Pair>({reinterpret_cast<Pair*>(words_.data()), size_}, std::less());
  Array<Pair> ranks(size_);
  for (std::size_t i = 0; i < size_; ++i) ranks[i] = {words_[i * width_], i};
  SortRecords<Pair>(ranks, [&](const Pair& a, const Pair& b) {
    return layout.Less((*this)[a[1]], (*this)[b[1]]);
  });
  EntryList sorted;
  sorted.Reset(layout);
  sorted.reserve(size_);
  for (const Pair& rank : ranks) {
    const EntryView entry = (*this)[rank[1]];
    sorted.words_.append({entry.words, width_});
    sorted.texts_.Append({entry.texts, text_count_});
  }
  sorted.size_ = size_;
  *this = std::move(sorted);
}

}  // namespace entable::internal
