#pragma once

#include <cstdint>
#include <memory>

#include "core/random.h"
#include "workload/job.h"

namespace lanner {

/// Who sends to whom in a synthetic job.
class Pattern {
public:
    virtual ~Pattern() = default;
    virtual bool sends(std::uint32_t /*rank*/) const { return true; }
    virtual HostId destination(std::uint32_t rank, Random& random) const = 0;
};

std::unique_ptr<Pattern> make_pattern(const Params& params, const JobSite& site);

}  // namespace lanner
