#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "core/model.h"
#include "host/host.h"

namespace lanner {

/// The link on which a source sends, which gives its load a meaning.
struct Uplink {
    double bandwidth;
    int flit_bytes;
};

/// Where a job runs. The experiment has already placed it.
struct JobContext {
    /// The job's own, so that adding a job leaves the others' traffic as it was.
    std::uint64_t seed;
    int level;
    std::vector<HostId> hosts;
    /// Lists each host's group. In a tree, or a network without groups, each switch is one.
    std::function<std::vector<std::uint32_t>()> groups_of_hosts;
    std::function<Uplink(HostId)> uplink_of;
    /// The bytes that the NIC adds to each packet.
    int packet_header;
    /// For its class: the most payload in a packet, and what the `SwitchConfig` says.
    std::int64_t mtu;
    int circuits;
    int host_vcs;
    /// A file in which `Job::check` may leave its findings for the run.
    std::string notes_path;
};

/// One of a job's hosts.
struct HostContext {
    Host& host;
    Uplink uplink;
    /// The job has an account for each of its levels, from `first_account` on.
    std::vector<JobAccount>& accounts;
    int first_account;
};

/// A configured job. It must outlive the hosts. A position is an index into its `hosts`.
class Job {
public:
    static constexpr const char* section = "job";
    static constexpr const char* default_kind = "synthetic";

    virtual ~Job() = default;

    virtual bool finite() const = 0;
    virtual std::int64_t largest_message() const = 0;
    /// The classes in which it sends, its own first.
    virtual std::vector<int> levels() const = 0;
    virtual bool sends(std::uint32_t position) const = 0;
    virtual bool is_video() const { return false; }
    /// Adds what it needs counted to the tally of its own class, in each kernel.
    virtual void extend(JobTally& /*tally*/) const {}
    /// Adds a source or an application to a host that sends.
    virtual void install(std::uint32_t position, const HostContext& context) const = 0;
    /// Refuses what would otherwise fail during the run, even if finding it takes a while.
    /// Returns its warnings.
    virtual std::vector<std::string> check() const { return {}; }
};

using JobModel = Model<Job, JobContext>;

}  // namespace lanner
