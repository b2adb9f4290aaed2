#include "storage/page/stored_text.h"

#include <cstring>
#include <new>

#include "common/object.h"
#include "storage/page/cow.h"

namespace entable::internal {
namespace {

// The bytes of a stored text follow their count.
RefCount* CountOfText(const Text& text) {
  return reinterpret_cast<RefCount*>(const_cast<char*>(text.data())) - 1;
}

}  // namespace

void RetainTexts(std::span<const Text> texts) noexcept {
  for (const Text& text : texts) {
    if (text.is_inline()) continue;
    text.is_object() ? RetainObject(text) : CountOfText(text)->Retain();
  }
}

void ReleaseTexts(std::span<const Text> texts) noexcept {
  for (const Text& text : texts) {
    if (text.is_object()) {
      ReleaseObject(text);
    } else if (!text.is_inline() && CountOfText(text)->Release()) {
      FreeBlock(CountOfText(text), sizeof(RefCount) + text.size());
    }
  }
}

void StoredTexts::AppendCopy(const Text& text) {
  if (text.is_inline() || text.is_object()) {
    texts_.push_back(text);
    RetainTexts({&text, 1});
    return;
  }
  texts_.reserve(texts_.size() + 1);
  auto* count = new (AllocateBlock(sizeof(RefCount) + text.size())) RefCount;
  char* bytes = reinterpret_cast<char*>(count + 1);
  std::memcpy(bytes, text.data(), text.size());
  texts_.push_back(Text({bytes, text.size()}));
}

}  // namespace entable::internal
