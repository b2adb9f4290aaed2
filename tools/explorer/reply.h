// Results and errors as JSON of bounded size: see limits.h. Text that is cut ends in an ellipsis.
#ifndef ENTABLE_TOOLS_EXPLORER_REPLY_H_
#define ENTABLE_TOOLS_EXPLORER_REPLY_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "entable/error.h"
#include "tools/explorer/watchdog.h"

namespace entable::explorer {

struct RowChoice {
  std::size_t from = 0;
  std::size_t count = 0;
  bool spread = false;  // evenly over the rest, rather than one after another
};

struct TableReply {
  std::string members;  // of a JSON object, without its braces
  std::size_t rows = 0;
};

// Holds at least one row, if one is asked for and there is one.
TableReply WriteTable(const Answer& answer, const RowChoice& choice);
std::string WriteError(const Error& error);

}  // namespace entable::explorer

#endif  // ENTABLE_TOOLS_EXPLORER_REPLY_H_
