#include "storage/page/block.h"

#include <cstring>
#include <new>

#include "storage/page/stored_text.h"

namespace entable::internal {

Block::Block(std::size_t bytes, bool holds_text) {
  auto* header = new (AllocateBlock(sizeof(Header) + bytes)) Header{{}, bytes, holds_text};
  data_ = reinterpret_cast<std::byte*>(header + 1);
  if (holds_text) std::memset(data_, 0, bytes);
}

Block Block::Zeroed(std::size_t bytes, bool holds_text) {
  Block block(bytes, holds_text);
  if (!holds_text) std::memset(block.data_, 0, bytes);
  return block;
}

Block Block::Clone(std::size_t new_bytes) const {
  Block clone(new_bytes, false);
  std::memcpy(clone.data_, data_, bytes());
  std::memset(clone.data_ + bytes(), 0, new_bytes - bytes());
  clone.header().holds_text = header().holds_text;
  if (header().holds_text) RetainTexts({as<Text>(), bytes() / sizeof(Text)});
  return clone;
}

void Block::Free() noexcept {
  if (header().holds_text) ReleaseTexts({as<Text>(), bytes() / sizeof(Text)});
  FreeBlock(&header(), sizeof(Header) + bytes());
}

}  // namespace entable::internal
