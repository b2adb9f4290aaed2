// The manifest makes UTF-8 the code page of the arguments and of paths.
#include <fcntl.h>
#include <io.h>
#include <utf8proc.h>
#include <windows.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <csignal>

#include "tools/shell/system.h"

namespace entable::shell {
namespace {

std::atomic<void (*)(int)> on_ctrl_c = nullptr;

BOOL WINAPI HandleConsoleEvent(DWORD event) {
  void (*handler)(int) = on_ctrl_c;
  if (event != CTRL_C_EVENT || handler == nullptr) return FALSE;
  handler(SIGINT);
  return TRUE;
}

}  // namespace

void PrepareProcess() {
  SetConsoleCP(CP_UTF8);
  SetConsoleOutputCP(CP_UTF8);
  for (const int file : {0, 1, 2}) _setmode(file, _O_BINARY);
  SetConsoleCtrlHandler(HandleConsoleEvent, TRUE);
}

int OpenToRead(const std::string& path) {
  return _open(path.c_str(), _O_RDONLY | _O_BINARY | _O_NOINHERIT);
}

std::ptrdiff_t ReadSome(int file, char* bytes, std::size_t size) {
  return _read(file, bytes, static_cast<unsigned>(std::min<std::size_t>(size, INT_MAX)));
}

std::ptrdiff_t WriteSome(int file, const char* bytes, std::size_t size) {
  return _write(file, bytes, static_cast<unsigned>(std::min<std::size_t>(size, INT_MAX)));
}

void CloseFile(int file) { _close(file); }

bool MayRetry(int /*file*/, bool /*writes*/) { return false; }

std::size_t WidthOfTerminal(int file) {
  auto* const handle = reinterpret_cast<HANDLE>(_get_osfhandle(file));
  DWORD mode = 0;
  if (!GetConsoleMode(handle, &mode)) return 0;
  CONSOLE_SCREEN_BUFFER_INFO screen = {};
  return GetConsoleScreenBufferInfo(handle, &screen) ? screen.dwSize.X : 80;
}

int WidthOfCharacter(char32_t code) {
  return utf8proc_charwidth(static_cast<utf8proc_int32_t>(code));
}

void CatchCtrlC(void (*handler)(int)) { on_ctrl_c = handler; }

}  // namespace entable::shell
