// Results and errors as JSON of bounded size: see limits.h. Text that is cut ends in an ellipsis.
// But for WriteError, each gives the members of an object, without its braces.
#ifndef ENTABLE_TOOLS_EXPLORER_CALLS_REPLY_H_
#define ENTABLE_TOOLS_EXPLORER_CALLS_REPLY_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "entable/error.h"
#include "tools/explorer/calls/script.h"

namespace entable::explorer {

struct RowChoice {
  std::size_t from = 0;
  std::size_t count = 0;
  bool spread = false;  // one from each equal share of the rest, rather than one after another
};

struct TableReply {
  std::string members;
  std::size_t rows = 0;
};

// Holds at least one row, if one is asked for and there is one. That of an EXPLAIN has its plan.
TableReply WriteTable(const Answer& answer, const RowChoice& choice);
// How many rows have each value of a column, for as many values as a reply has rows.
std::string WriteCounts(const QueryResult& result, std::size_t column);
std::string WriteOutline(const Script& script, std::string_view sql);
// Its outcomes, and where to go on.
std::string WriteProgress(const Script& script);
std::string WriteProblem(const Error& error);
std::string WriteError(const Error& error);

}  // namespace entable::explorer

#endif  // ENTABLE_TOOLS_EXPLORER_CALLS_REPLY_H_
