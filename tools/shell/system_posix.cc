#include <fcntl.h>
#include <langinfo.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <clocale>
#include <csignal>
#include <cwchar>
#include <string_view>

#include "tools/shell/system.h"

namespace entable::shell {

void PrepareProcess() {
  // libedit and wcwidth have to agree.
  std::setlocale(LC_CTYPE, "");
  if (std::string_view(nl_langinfo(CODESET)) != "UTF-8") std::setlocale(LC_CTYPE, "C.UTF-8");
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

int OpenToRead(const std::string& path) { return open(path.c_str(), O_RDONLY | O_CLOEXEC); }

std::ptrdiff_t ReadSome(int file, char* bytes, std::size_t size) { return read(file, bytes, size); }

std::ptrdiff_t WriteSome(int file, const char* bytes, std::size_t size) {
  return write(file, bytes, size);
}

void CloseFile(int file) { close(file); }

bool MayRetry(int file, bool writes) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd request{.fd = file, .events = static_cast<short>(writes ? POLLOUT : POLLIN)};
  poll(&request, 1, -1);
  return true;
}

std::size_t WidthOfTerminal(int file) {
  if (isatty(file) == 0) return 0;
  winsize size{};
  return ioctl(file, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

int WidthOfCharacter(char32_t code) { return wcwidth(static_cast<wchar_t>(code)); }

void CatchCtrlC(void (*handler)(int)) {
  static struct sigaction previous = {};
  struct sigaction action{};  // without SA_RESTART, so that the line editor stops reading
  action.sa_handler = handler;
  handler != nullptr ? sigaction(SIGINT, &action, &previous)
                     : sigaction(SIGINT, &previous, nullptr);
}

}  // namespace entable::shell
