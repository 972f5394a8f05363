#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <queue>
#include <utility>
#include <vector>

#include "core/random.h"
#include "switch/wormhole/stream_header.h"
#include "workload/video/video.h"

namespace lanner {

/// One host's part in a video job: it sets up and paces its streams, and times those that it gets.
class Station final : public Application {
public:
    Station(const Video& job, std::uint32_t position, const HostContext& context);

    void receive(const MessageHeader& arrived, Time now) override;
    void lost(const MessageHeader& dropped) override;
    void sent(const MessageHeader& header, Time time) override;
    Time next_time() const override;
    void run(Time now) override;
    bool done() const override { return false; }
    void finish(Time end) override;

private:
    struct Outgoing {
        /// What each of its messages says.
        StreamHeader label;
        Random random;
        /// The time that it asks for between flits.
        Time vtick = 0;
        std::int64_t attempts = 0;
        Time frame_start = 0;
        std::int64_t uncut_bytes = 0;
        std::int64_t next_message = 0;
    };

    struct Frame {
        std::uint32_t number;
        /// Those that have arrived or been dropped.
        std::int64_t messages = 0;
        bool is_damaged = false;
    };

    struct Incoming {
        /// The frames with messages still to come.
        std::vector<Frame> partial;
        Time last_frame = never;
        StreamTally tally;
    };

    /// When a stream's next message is due, and its slot.
    using Due = std::pair<Time, std::uint32_t>;

    void probe(std::uint32_t slot, Time now);
    void answer(StreamHeader word, Time now);
    void start(std::uint32_t slot, Time now);
    void schedule(std::uint32_t slot);
    void begin_frame(Outgoing& stream) const;
    /// Returns the bytes of a stream's next message, and schedules the one after.
    std::int64_t advance(std::uint32_t slot);
    /// Counts a message, and returns whether its frame has now arrived whole.
    static bool completes_frame(Incoming& stream, const StreamHeader& message, bool is_lost);
    void watch(const StreamHeader& message, Time now);
    JobAccount& account() { return accounts_[account_]; }

    const Video& job_;
    Host& host_;
    std::vector<JobAccount>& accounts_;
    int account_;
    std::uint32_t position_;
    std::vector<Outgoing> outgoing_;
    std::priority_queue<Due, std::vector<Due>, std::greater<>> schedule_;
    std::map<std::uint32_t, Incoming> incoming_;
    /// Probes and answers that have come, and since when.
    std::vector<StreamHeader> signals_;
    Time signalled_at_ = 0;
    bool has_begun_ = false;
    /// The circuits that end here.
    int accepted_ = 0;
    /// A backlog takes no memory, as only enough messages are posted to keep the NIC supplied.
    static constexpr int least_posted_ahead = 16;
    int most_unsent_;
    int unsent_ = 0;
    Time last_sent_ = 0;
};

}  // namespace lanner
