#pragma once

#include <cstdint>
#include <string>

#include "engine/region.h"

namespace lanner {

/// Closes a region's accounts at `end` and writes them, a line of integers each, for
/// `python/lanner/_records.py` to merge. The format is private.
///
/// `net_exports` is the packets that went to other regions, less those that came from them.
void write_records(Region& region, Time end, std::int64_t net_exports, const std::string& path);

}  // namespace lanner
