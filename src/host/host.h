#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/model.h"
#include "host/application.h"
#include "host/outbox.h"
#include "host/reaction_point.h"
#include "host/reassembly.h"
#include "host/referee.h"
#include "host/source.h"
#include "host/tally.h"
#include "port/lane_map.h"
#include "port/output_port.h"

namespace lanner {

/// How every NIC is configured.
struct NicDesign {
    static const ModelInfo& info();

    NicDesign(const Params& params, std::size_t classes, LaneMap lane_map);

    /// Payload bytes per packet, by service level.
    std::vector<std::int64_t> mtu;
    int header_bytes;
    BufferPolicy input_buffer;
    LaneMap lanes;
    ReactionRules reaction;
};

/// What a host knows of one job's traffic in one class. A packet's `job` is one of these.
struct JobAccount {
    int job;
    int level;
    bool finite;
    JobTally tally;
    /// Whether an application sends it. If so, the job's first account has its ranks' figures.
    bool is_program = false;
    ProgramTally program{};
};

/// A host and its NIC: it queues messages per class, cuts them into packets, and drains what
/// arrives at link rate.
class Host final : public Node {
public:
    /// `design` and `context` must outlive it.
    Host(const NicDesign& design, const PortContext& context, NodeId node, HostId id,
         const PortPlan& plan, std::vector<JobAccount>& accounts,
         std::optional<SideBand> side_band);

    // Only before the run, and in the order of the accounts.
    void add_source(int account, std::unique_ptr<Source> source);
    void add_application(int first_account, int accounts, std::unique_ptr<Application> application);

    /// Queues a message, for an application that is running.
    void post(int account, HostId destination, std::int64_t bytes, const Envelope& envelope,
              Time now);

    void step(Time now, Inbox inbox) override;
    void finish(Time end, Survey& survey) override;

private:
    struct Feed {
        Time next_time;
        int account;
        std::unique_ptr<Source> source;
    };

    /// A class's messages leave in the order of their creation. Only the next packet exists, and
    /// waits in the port's queue for the class.
    struct ClassQueue {
        /// When the next packet can be cut.
        Time due = never;
        /// Until when its rate limiter holds it back.
        Time held_until = 0;
        int level = 0;
        int account = 0;
        Message message{};
        std::uint32_t number = 0;
        std::uint32_t packets = 0;
        std::int64_t uncut_bytes = 0;
        std::vector<Feed> feeds;
        /// Null until a notice has come.
        std::unique_ptr<ReactionPoint> limiter;

        Time ready_at() const { return std::max(due, held_until); }
    };

    struct Tenant {
        int first_account;
        int end_account;
        std::unique_ptr<Application> application;
        Time alarm = never;
        bool has_ended = false;
    };

    ClassQueue& queue_of(int account);
    Application& application_of(int account);
    /// Sets an application's alarm, and notes its end.
    void follow(Tenant& tenant, Time now);
    void send(Time now);
    void receive(const Event& event, Time now);
    void deliver(Packet& packet, Time now);
    void react(const Packet& notice, Time now);
    void take_message(ClassQueue& queue, Time now);
    void cut_packet(ClassQueue& queue, Time now);
    void set_alarm(Time now);

    OutputPort port_;
    /// Only for the classes that this host sends.
    std::vector<ClassQueue> queues_;
    std::vector<Tenant> tenants_;
    const NicDesign& design_;
    std::vector<JobAccount>& accounts_;
    Kernel& kernel_;
    const PortContext& context_;
    NodeId node_;
    HostId id_;
    int flit_bytes_;
    std::uint32_t next_message_ = 0;
    Time alarm_ = 0;
    /// Null unless the run ends with its finite jobs.
    std::unique_ptr<ProgressReporter> reporter_;
    Reassembly reassembly_;
};

}  // namespace lanner
