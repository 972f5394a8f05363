#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/model.h"
#include "host/source.h"

namespace lanner {

/// Where a job runs. The experiment has already placed it.
struct JobSite {
    /// The job's own, so that adding a job leaves the others' traffic as it was.
    std::uint64_t seed;
    /// By rank.
    std::vector<HostId> hosts;
    /// Hosts in a dragonfly group, or on one switch of any other topology.
    std::uint32_t hosts_per_group;
};

/// The link on which a source sends, which gives its load a meaning.
struct Uplink {
    double bandwidth;
    int flit_bytes;
};

/// A configured job. It must outlive its sources.
class Job {
public:
    virtual ~Job() = default;

    virtual bool finite() const = 0;
    virtual std::int64_t largest_message() const = 0;
    virtual bool sends(std::uint32_t rank) const = 0;
    /// For a rank that sends.
    virtual std::unique_ptr<Source> source(std::uint32_t rank, const Uplink& uplink) const = 0;
};

using JobModel = Model<Job, JobSite>;

/// The first is the default.
const std::vector<JobModel>& job_models();

}  // namespace lanner
