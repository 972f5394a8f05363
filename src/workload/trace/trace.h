#pragma once

#include <memory>
#include <ostream>
#include <string>

#include "workload/mpi/program.h"

namespace lanner {

// The ranks' files start with `prefix`.
std::unique_ptr<Workload> open_dumpi(const std::string& prefix, std::uint32_t ranks);
std::unique_ptr<Workload> open_converted(const std::string& prefix, std::uint32_t ranks);

/// A trace as the Python package has located it: "format ranks prefix".
std::unique_ptr<Workload> open_trace(const std::string& located);

/// Writes the calls and the traffic of a trace, for `lanner trace info`.
void describe_trace(const Workload& trace, std::ostream& out);

}  // namespace lanner
