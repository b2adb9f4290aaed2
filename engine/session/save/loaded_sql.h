// Checks the SQL text in a catalogue that was read from outside. Nothing is run, and no file that
// the text names is opened.
#ifndef ENTABLE_ENGINE_SESSION_SAVE_LOADED_SQL_H_
#define ENTABLE_ENGINE_SESSION_SAVE_LOADED_SQL_H_

#include <string>
#include <vector>

#include "storage/schema/catalog.h"

namespace entable::internal {

class Session;

// Text that no CREATE would have stored fails with ErrorCode::bad_file. Text that does not bind in
// `session` adds a warning, since it may need only a snapshot or a function that is yet to be made.
// With `bans_files` that fails too, as does text that names a file.
void CheckLoadedSql(const Session& session, const Catalog& loaded,
                    std::vector<std::string>& warnings, bool bans_files = false);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SAVE_LOADED_SQL_H_
