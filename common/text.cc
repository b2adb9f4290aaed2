#include "common/text.h"

#include <utility>

#include "common/failure.h"
#include "common/limits.h"
#include "common/object.h"
#include "common/strings.h"

namespace entable::internal {

char* TextArena::Allocate(std::size_t bytes) {
  constexpr std::size_t kFirstChunkBytes = 256;
  constexpr std::size_t kLargestChunkBytes = std::size_t{1} << 20;
  if (bytes > kMaxTextBytes) {
    Fail(ErrorCode::limit,
         Concat("a text of ", bytes, " bytes is longer than the limit of ", kMaxTextBytes));
  }
  if (chunks_.empty() || chunks_.back().size() + bytes > chunks_.back().bytes()) {
    const std::size_t usual = chunks_.empty() ? kFirstChunkBytes : 2 * chunks_.back().bytes();
    Array<char> chunk;
    chunk.reserve(std::max(bytes, std::min(usual, kLargestChunkBytes)));
    chunks_.push_back(std::move(chunk));
  }
  Array<char>& chunk = chunks_.back();
  chunk.resize(chunk.size() + bytes);
  return chunk.end() - bytes;
}

Text TextArena::Copy(std::string_view text) {
  if (text.size() <= Text::kInlineBytes) return Text(text);
  char* bytes = Allocate(text.size());
  std::memcpy(bytes, text.data(), text.size());
  return Text({bytes, text.size()});
}

Text TextArena::Hold(const Text& object) {
  objects_.push_back(ObjectOfCell(object));
  return object;
}

void TextArena::Clear() {
  objects_.clear();
  if (chunks_.empty()) return;
  chunks_.erase(chunks_.begin(), chunks_.end() - 1);
  chunks_.back().clear();
}

std::size_t TextArena::bytes() const {
  std::size_t total = objects_.capacity() * sizeof(Value);
  for (const Array<char>& chunk : chunks_) total += chunk.bytes();
  return total;
}

}  // namespace entable::internal
