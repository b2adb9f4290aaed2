// What differs between POSIX, WebAssembly and Windows, apart from files.
#ifndef ENTABLE_COMMON_PLATFORM_SYSTEM_H_
#define ENTABLE_COMMON_PLATFORM_SYSTEM_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace entable::internal {

#if defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
inline constexpr bool kHasThreads = false;
#else
inline constexpr bool kHasThreads = true;
#endif

inline constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
// `bytes` is a multiple of 64 KB. It is aligned to kHugePageBytes if it is that large. nullptr if
// the system refuses.
void* MapMemory(std::size_t bytes, bool huge_pages);
void UnmapMemory(void* mapping, std::size_t bytes);
// The most that this process could have.
std::uint64_t MemoryOfMachine();

// Has Ctrl-C call `handler`, which must be safe in a signal handler, and then the program's own.
// nullptr puts things back. The caller keeps calls apart.
void WatchCtrlC(void (*handler)());

// As string_view::find, in time linear in the text.
std::size_t FindBytes(std::string_view text, std::string_view part);

enum class ForeignEncoding : std::uint8_t { kWindows1252, kUtf16Le, kUtf16Be };
// Appends to `utf8`, and gives false where it meets a fault.
bool ConvertToUtf8(std::string_view bytes, ForeignEncoding encoding, std::string& utf8);

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_PLATFORM_SYSTEM_H_
