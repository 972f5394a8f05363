#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "engine/exports.h"
#include "engine/region.h"

namespace lanner {

/// A value at the run's end, with its name.
using Figure = std::pair<const char*, std::int64_t>;

/// Closes a region's accounts at `end` and writes them as a `RecordFile`, for the Python package to
/// merge with those of the other regions. The format is private.
void write_records(Region& region, Time end, const Exports& exports, const std::string& path,
                   const std::vector<Figure>& figures = {});

}  // namespace lanner
