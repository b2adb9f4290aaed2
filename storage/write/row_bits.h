// A bit for each row of a run within one page: which rows a write has changed. The loops are vector
// code.
#ifndef ENTABLE_STORAGE_WRITE_ROW_BITS_H_
#define ENTABLE_STORAGE_WRITE_ROW_BITS_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "common/limits.h"
#include "common/vector.h"

namespace entable::internal {

class RowBits {
 public:
  explicit RowBits(std::size_t rows) : rows_(rows) { std::fill_n(words_.begin(), word_count(), 0); }

  // Sets those of the rows in which the two differ. NULL equals NULL, and the rest as CellEqual
  // says.
  void AddDifferences(const Vector& before, const Vector& after);
  // Gives `time` to the cells whose rows have a bit.
  void Stamp(std::int64_t* cells, std::int64_t time) const;

  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (std::size_t word = 0; word < word_count(); ++word) {
      for (std::uint64_t bits = words_[word]; bits != 0; bits &= bits - 1) {
        visit(word * 64 + std::countr_zero(bits));
      }
    }
  }

 private:
  std::size_t word_count() const { return (rows_ + 63) / 64; }

  std::size_t rows_;
  std::array<std::uint64_t, kBatchRows / 64> words_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_ROW_BITS_H_
