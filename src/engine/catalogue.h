#pragma once

#include <ostream>

namespace lanner {

/// Writes every model's declaration, one tab-separated line per model and per parameter.
void write_catalogue(std::ostream& out);

}  // namespace lanner
