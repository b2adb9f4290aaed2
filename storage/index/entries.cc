#include "storage/index/entries.h"

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <cstring>
#include <utility>

#include "common/assert.h"
#include "common/interrupt.h"
#include "storage/page/physical_type.h"
#include "storage/schema/catalog.h"

namespace entable::internal {
namespace {

constexpr std::uint32_t kWordBits = 64;

std::uint64_t LeadingBytes(const Text& text) {
  const std::string_view bytes = text.view();
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < sizeof word; ++i) {
    word = word << 8 | (i < bytes.size() ? static_cast<unsigned char>(bytes[i]) : 0U);
  }
  return word;
}

struct EntryRank {
  std::uint64_t first_word;
  std::size_t position;
};

// By the first word, and then each run of ties by the rest.
void SortRanks(Array<EntryRank>& ranks, const EntryList& entries, const EntryLayout& layout) {
  std::size_t steps = 0;
  const auto step = [&] {
    if (++steps % (1 << 18) == 0) CheckInterrupt();
  };
  boost::sort::spreadsort::integer_sort(
      ranks.begin(), ranks.end(),
      [&](const EntryRank& rank, unsigned shift) {
        step();
        return rank.first_word >> shift;
      },
      [](const EntryRank& a, const EntryRank& b) { return a.first_word < b.first_word; });
  for (EntryRank *first = ranks.begin(), *end = first; first != ranks.end(); first = end) {
    while (end != ranks.end() && end->first_word == first->first_word) ++end;
    if (end - first == 1) continue;
    std::sort(first, end, [&](const EntryRank& a, const EntryRank& b) {
      step();
      return layout.Less(entries[a.position], entries[b.position]);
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
    words_[key.value.word] |=
        VisitCell(value.type,
                  [&]<typename T>(T) -> std::uint64_t {
                    T cell;
                    std::memcpy(static_cast<void*>(&cell), value.data, sizeof cell);
                    if constexpr (std::same_as<T, Text>) {
                      return LeadingBytes(texts_[key.text] = cell);
                    } else if constexpr (std::same_as<T, Entity>) {
                      return key.is_link_end ? cell.slot() : cell.bits();
                    } else {
                      return OrderedBits(cell);
                    }
                  })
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

void EntryList::Reset(const EntryLayout& layout) noexcept {
  clear();
  width_ = layout.width();
  text_count_ = layout.text_count();
}

void EntryList::push_back(EntryView entry) {
  words_.reserve(words_.size() + width_);
  if (text_count_ != 0) texts_.Append({entry.texts, text_count_});
  for (std::size_t i = 0; i < width_; ++i) words_.push_back(entry.words[i]);
  ++size_;
}

void EntryList::Sort(const EntryLayout& layout) {
  const std::size_t count = size();
  std::size_t in_order = 1;
  while (in_order < count && layout.Less((*this)[in_order - 1], (*this)[in_order])) ++in_order;
  if (in_order >= count) return;
  Array<EntryRank> ranks(count);
  for (std::size_t i = 0; i < count; ++i) ranks[i] = {words_[i * width_], i};
  SortRanks(ranks, *this, layout);
  if (width_ == 1) {
    std::ranges::transform(ranks, words_.begin(), &EntryRank::first_word);
    return;
  }
  EntryList sorted;
  sorted.Reset(layout);
  sorted.reserve(count);
  for (const EntryRank& rank : ranks) sorted.push_back((*this)[rank.position]);
  *this = std::move(sorted);
}

}  // namespace entable::internal
