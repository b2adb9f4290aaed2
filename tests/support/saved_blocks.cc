#include "tests/support/saved_blocks.h"

#include <cstddef>
#include <span>

#include "common/failure.h"
#include "engine/session/save/blocks.h"

namespace entable::test {

std::string ContentOfSaved(std::string_view bytes) {
  const auto source = [&](std::span<char> wanted) {
    const std::size_t count = bytes.copy(wanted.data(), wanted.size());
    bytes.remove_prefix(count);
    return count;
  };
  internal::BlockReader in(source);
  std::string content;
  try {
    while (true) content += static_cast<char>(in.ReadU8());
  } catch (const internal::Failure&) {
    return content;
  }
}

static std::string Pack(std::string_view content, internal::FileKind kind) {
  std::string bytes;
  const auto sink = [&](std::string_view more) { bytes += more; };
  internal::BlockWriter out(sink, kind);
  out.Write(content);
  out.Finish();
  return bytes;
}

std::string PackContent(std::string_view content) {
  return Pack(content, internal::FileKind::kWorld);
}
std::string PackPatch(std::string_view content) {
  return Pack(content, internal::FileKind::kPatch);
}

}  // namespace entable::test
