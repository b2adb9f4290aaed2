#ifndef _WIN32

#include <iconv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <limits>

#include "absl/cleanup/cleanup.h"
#include "common/failure.h"
#include "common/interrupt.h"
#include "common/platform/system.h"
#include "common/strings.h"

#ifdef __EMSCRIPTEN__
#include <emscripten/heap.h>
#endif

namespace entable::internal {
namespace {

constinit std::atomic<void (*)()> on_ctrl_c = nullptr;
struct sigaction programs_own_action = {};

void HandleSigint(int signal, siginfo_t* info, void* context) {
  const struct sigaction next = programs_own_action;
  if (void (*handler)() = on_ctrl_c) handler();
  if (next.sa_handler == SIG_DFL || next.sa_handler == SIG_IGN) return;
  if ((next.sa_flags & SA_SIGINFO) != 0) return next.sa_sigaction(signal, info, context);
  next.sa_handler(signal);
}

}  // namespace

#ifdef __EMSCRIPTEN__

// Its mmap cannot give back a part.
void* MapMemory(std::size_t bytes, bool /*huge_pages*/) {
  void* mapping = nullptr;
  return posix_memalign(&mapping, bytes >= kHugePageBytes ? kHugePageBytes : 4096, bytes) == 0
             ? mapping
             : nullptr;
}

void UnmapMemory(void* mapping, std::size_t /*bytes*/) { std::free(mapping); }

std::uint64_t MemoryOfMachine() { return emscripten_get_heap_max(); }

#else

void* MapMemory(std::size_t bytes, [[maybe_unused]] bool huge_pages) {
  const std::size_t slack = bytes >= kHugePageBytes ? kHugePageBytes : 0;
  void* mapped =
      mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  if (slack == 0) return mapped;
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(mapped) % kHugePageBytes;
  std::byte* start = static_cast<std::byte*>(mapped) + before;
  if (before != 0) munmap(mapped, before);
  munmap(start + bytes, slack - before);
#ifdef MADV_HUGEPAGE
  if (huge_pages) madvise(start, bytes, MADV_HUGEPAGE);
#endif
  return start;
}

void UnmapMemory(void* mapping, std::size_t bytes) { munmap(mapping, bytes); }

std::uint64_t MemoryOfMachine() {
  const auto pages = sysconf(_SC_PHYS_PAGES);
  std::uint64_t bytes = pages > 0 ? static_cast<std::uint64_t>(pages) * sysconf(_SC_PAGESIZE)
                                  : std::numeric_limits<std::size_t>::max();
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::uint64_t limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes;
}

#endif

void WatchCtrlC(void (*handler)()) {
  if (on_ctrl_c != nullptr) sigaction(SIGINT, &programs_own_action, nullptr);
  on_ctrl_c = handler;
  if (handler == nullptr) return;
  sigaction(SIGINT, nullptr, &programs_own_action);
  struct sigaction ours = programs_own_action;
  ours.sa_sigaction = HandleSigint;
  ours.sa_flags |= SA_SIGINFO;
  sigaction(SIGINT, &ours, nullptr);
}

std::size_t FindBytes(std::string_view text, std::string_view part) {
  const void* found = memmem(text.data(), text.size(), part.data(), part.size());
  if (found == nullptr) return std::string_view::npos;
  return static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

bool ConvertToUtf8(std::string_view bytes, ForeignEncoding encoding, std::string& utf8) {
  constexpr std::size_t kStepBytes = std::size_t{1} << 16;
  constexpr std::array kNames = {"WINDOWS-1252", "UTF-16LE", "UTF-16BE"};
  const char* name = kNames[static_cast<std::size_t>(encoding)];
  iconv_t converter = ::iconv_open("UTF-8", name);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    Fail(ErrorCode::bad_file, Concat("this system cannot convert ", name), {},
         "save the file as UTF-8");
  const absl::Cleanup close_converter = [converter] { ::iconv_close(converter); };
  char* in = const_cast<char*>(bytes.data());  // iconv only reads it
  std::size_t in_left = bytes.size();
  bool valid = true;
  while (valid && in_left > 0) {
    CheckInterrupt();
    utf8.resize(utf8.size() + kStepBytes);
    char* out = utf8.data() + utf8.size() - kStepBytes;
    std::size_t out_left = kStepBytes;
    const std::size_t result = ::iconv(converter, &in, &in_left, &out, &out_left);
    valid = result != static_cast<std::size_t>(-1) || errno == E2BIG;
    utf8.resize(utf8.size() - out_left);
  }
  return valid;
}

}  // namespace entable::internal

#endif  // _WIN32
