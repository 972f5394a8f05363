#include "engine/records.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <set>

#include "engine/record_file.h"

namespace lanner {
namespace {

class RecordWriter final : public FinalStateVisitor {
public:
    RecordWriter(Region& region, Time end, std::ostream& out)
        : region_(region), netlist_(region.network().netlist), end_(end), file_(out) {}

    void queue(const QueueState& state) override {
        const auto& [place, packets, wait, is_arbitrated, last_served] = state;
        int flits = 0;
        jobs_.clear();
        for (const Packet* packet = packets.front(); packet != nullptr; packet = packet->next) {
            flits += packet->flits;
            if (!packet->is_tallied()) continue;
            // A packet is injected only when it leaves its NIC.
            if (!netlist_.is_host(place.node) || !packet->is_data()) ++in_flight_;
            JobAccount& account = region_.accounts()[packet->account];
            if (packet->is_last) {
                account.tally.leave_undelivered(packet->created, end_);
                if (!netlist_.is_host(place.node) && packet->injected() != never)
                    account.tally.network_ages.add(end_ - packet->injected());
            }
            if (jobs_.insert(account.job).second && account.finite)
                job_at("holds", place, account.job);
        }
        if (wait) {
            const Place& on = wait->on;
            file_.write("wait", {{"node", place.node},
                                 {"stage", static_cast<int>(place.stage)},
                                 {"port", place.port},
                                 {"lane", place.lane},
                                 {"channel", place.channel},
                                 {"on_node", on.node},
                                 {"on_stage", static_cast<int>(on.stage)},
                                 {"on_port", on.port},
                                 {"on_lane", on.lane},
                                 {"on_channel", on.channel},
                                 {"held_flits", flits},
                                 {"unreturned_flits", wait->unreturned.value_or(-1)},
                                 {"is_easing", wait->eases_until >= end_}});
        }
        if (place.stage != Place::Stage::output) return;
        for (const int job : jobs_) {
            const Packet& head = *packets.front();
            const Time since = std::max({last_served, head.tail, head.created});
            const bool only_loses = is_arbitrated && !wait;
            file_.write("queued", {{"node", place.node},
                                   {"port", place.port},
                                   {"job", job},
                                   {"passed_over_for", only_loses ? end_ - since : 0}});
        }
    }

    void backlog(const Place& place, int account) override {
        const JobAccount& of_job = region_.accounts()[account];
        if (of_job.finite) job_at("behind", place, of_job.job);
    }

    void links(const Exports& exports) {
        const auto add_message = [&](int account, Time created) {
            JobTally& tally = region_.accounts()[account].tally;
            tally.leave_undelivered(created, end_);
            ++tally.on_links;
        };
        region_.kernel().for_each_arrival([&](const Event& arrival) {
            const Packet& packet = *arrival.packet;
            if (!packet.is_tallied()) return;
            ++in_flight_;
            if (packet.is_last && !is_imported(arrival))
                add_message(packet.account, packet.created);
        });
        in_flight_ += exports.net_packets();
        exports.for_each_message_after(end_, add_message);
    }

    void port(NodeId node, int port, const PortCounters& counters) override {
        const Netlist::Plug& plug = netlist_.plug(node, port);
        file_.write("port", {{"node", node},
                             {"port", port},
                             {"peer", plug.peer},
                             {"peer_port", plug.peer_port},
                             {"kind", static_cast<int>(netlist_.cable(plug).kind)},
                             {"run_packets", counters.run_packets},
                             {"packets", counters.packets},
                             {"bytes", counters.bytes},
                             {"busy", counters.busy},
                             {"without_credit", counters.without_credit},
                             {"pauses", counters.pauses}});
        int level = 0;
        for (const auto& series : region_.counter_log().stalls(node, port)) {
            series.for_each([&](Time start, const CounterLog::Stalls& bin) {
                const auto& [sent, green, yellow, red] = bin.counts;
                if (sent + green + yellow + red == 0) return;
                file_.write("stalls", {{"node", node},
                                       {"port", port},
                                       {"class", level},
                                       {"start", start},
                                       {"packets", sent},
                                       {"green", green},
                                       {"yellow", yellow},
                                       {"red", red}});
            });
            ++level;
        }
    }

    void figure(const char* name, NodeId node, std::int64_t value) override {
        file_.write("figure", {{"node", node}, {"value", value}}, name);
    }

    void gauges() {
        for (CounterLog::NamedGauge each : region_.counter_log().gauges()) {
            each.gauge.run_until(end_);
            each.gauge.series().for_each([&](Time start, uint128 sum) {
                file_.write("gauge",
                            {{"node", each.node},
                             {"port", each.port},
                             {"start", start},
                             {"sum", sum},
                             {"full", Gauge::one}},
                            each.name);
            });
        }
    }

    void counts() {
        region_.counter_log().close(end_);
        const std::vector<CounterInfo> infos = registered_counters();
        for (std::size_t index = 0; index < infos.size(); ++index) {
            for (int level = 0; level < static_cast<int>(region_.network().classes.size());
                 ++level) {
                region_.counter_log()
                    .total(index, level)
                    .for_each([&](Time start, std::uint64_t count) {
                        if (count > 0)
                            file_.write("count",
                                        {{"level", level}, {"start", start}, {"count", count}},
                                        infos[index].name);
                    });
            }
        }
    }

    void account(const JobAccount& account) {
        const JobTally& tally = account.tally;
        const int job = account.job;
        const int level = account.level;
        const JobTally::Payload shown =
            account.is_program && !region_.network().jobs[job].job->is_video()
                ? tally.point_to_point
                : JobTally::Payload{tally.messages, tally.bytes};
        file_.write("account", {{"job", job},
                                {"level", level},
                                {"finite", account.finite},
                                {"injected", tally.injected},
                                {"delivered", tally.delivered},
                                {"dropped", tally.dropped},
                                {"lost_messages", tally.lost_messages},
                                {"offered_messages", tally.offered_messages},
                                {"delivered_messages", tally.messages},
                                {"messages", shown.messages},
                                {"bytes", shown.bytes},
                                {"collective_messages", tally.collective.messages},
                                {"collective_bytes", tally.collective.bytes},
                                {"open_sources", tally.open_sources},
                                {"offered_bytes", tally.offered_bytes},
                                {"accepted_bytes", tally.accepted_bytes},
                                {"accepted_packets", tally.accepted_packets},
                                {"misrouted", tally.misrouted},
                                {"fingerprint", tally.fingerprint},
                                {"on_links", tally.on_links},
                                {"suppressed", tally.suppressed},
                                {"last_delivery", tally.last_delivery}});
        histogram(job, level, "latency", tally.latency);
        histogram(job, level, "ages", tally.ages);
        histogram(job, level, "network_latency", tally.network_latency);
        histogram(job, level, "network_ages", tally.network_ages);
        bins("bin", job, level, tally.series);
        if (tally.trend) bins("trend", job, level, *tally.trend);
        if (tally.by_size) sizes(job, *tally.by_size);
        if (!tally.by_creation) return;
        tally.by_creation->for_each([&](Time start, const CreationBin& bin) {
            file_.write("created", {{"job", job},
                                    {"level", level},
                                    {"start", start},
                                    {"messages", bin.messages},
                                    {"undelivered", bin.undelivered},
                                    {"packets", bin.packets},
                                    {"misrouted", bin.misrouted},
                                    {"latency_sum", bin.latency_sum},
                                    {"network_latency_sum", bin.network_latency_sum},
                                    {"age_sum", bin.age_sum}});
        });
    }

    void job(std::size_t job) {
        const NetworkConfig::PlacedJob& placed = region_.network().jobs[job];
        const ProgramTally& tally = region_.accounts()[placed.first_account].program;
        ranks(job, tally);
        streams(job, tally);
        for (std::uint32_t rank = 0; region_.index() == 0 && rank < placed.hosts.size(); ++rank) {
            if (!placed.job->sends(rank))
                file_.write("silent", {{"job", job}, {"host", placed.hosts[rank]}});
        }
    }

    void close() {
        if (Monitor* const monitor = region_.monitor()) monitor->write(file_, end_);
        file_.write("end", {{"time", end_},
                            {"in_flight", in_flight_},
                            {"gave_up", region_.gave_up()},
                            {"stopped", end_ < region_.kernel().end()}});
    }

private:
    void job_at(const char* kind, const Place& place, int job) {
        file_.write(kind, {{"node", place.node},
                           {"stage", static_cast<int>(place.stage)},
                           {"port", place.port},
                           {"lane", place.lane},
                           {"channel", place.channel},
                           {"job", job}});
    }

    void bins(const char* kind, int job, int level, const TimeSeries<TrafficBin>& series) {
        series.for_each([&](Time start, const TrafficBin& bin) {
            file_.write(kind, {{"job", job},
                               {"level", level},
                               {"start", start},
                               {"offered_bytes", bin.offered_bytes},
                               {"accepted_bytes", bin.accepted_bytes},
                               {"dropped_bytes", bin.dropped_bytes},
                               {"messages", bin.messages},
                               {"packets", bin.packets},
                               {"misrouted", bin.misrouted},
                               {"latency_sum", bin.latency_sum},
                               {"network_latency_sum", bin.network_latency_sum},
                               {"latency_max", bin.latency_max}});
        });
    }

    void histogram(int job, int level, const char* name, const Histogram& times) {
        file_.write_histogram("times", {{"job", job}, {"level", level}}, times, name);
    }

    void sizes(int job, const SizeTally& tally) {
        for (const SizeTally::Bin& bin : tally.bins()) {
            file_.write_histogram("size",
                                  {{"job", job},
                                   {"largest", bin.largest},
                                   {"bytes", bin.bytes},
                                   {"created", bin.created},
                                   {"ended", bin.ended},
                                   {"created_sum", bin.created_sum},
                                   {"ended_created_sum", bin.ended_created_sum}},
                                  bin.latency);
        }
    }

    void durations(const char* kind, std::size_t job, bool is_open, const char* name,
                   const Histogram& times) {
        file_.write_histogram(kind, {{"job", job}, {"is_open", is_open}}, times, name);
    }

    void ranks(std::size_t job, const ProgramTally& tally) {
        if (tally.calls > 0) file_.write("calls", {{"job", job}, {"calls", tally.calls}});
        for (const auto& [name, calls] : tally.skipped)
            file_.write("skipped", {{"job", job}, {"calls", calls}}, name);
        for (const auto& [name, latency] : tally.collectives)
            durations("collective", job, false, name, latency);
        for (const auto& [name, calls] : tally.collectives_in_warmup)
            file_.write("in_warmup", {{"job", job}, {"calls", calls}}, name);
        for (const auto& [name, ages] : tally.open_collectives)
            durations("collective", job, true, name, ages);
        for (const auto& [name, times] : tally.timings)
            durations("timing", job, false, name, times);
        for (const auto& each : tally.finished)
            file_.write("finished", {{"job", job}, {"rank", each.rank}, {"time", each.time}});
        for (const auto& each : tally.spent) {
            file_.write("spent", {{"job", job},
                                  {"rank", each.rank},
                                  {"compute", each.computing},
                                  {"point_to_point", each.point_to_point},
                                  {"collective", each.collectives}});
        }
        for (const auto& each : tally.blocked)
            file_.write("blocked",
                        {{"job", job},
                         {"rank", each.rank},
                         {"peer", each.peer},
                         {"of_collective", each.is_of_collective}},
                        each.reason);
        for (std::size_t rank = 0; rank < tally.under_way.size(); ++rank) {
            if (const std::int64_t messages = tally.under_way[rank]; messages != 0)
                file_.write("under_way", {{"job", job}, {"rank", rank}, {"messages", messages}});
        }
    }

    void streams(std::size_t job, const ProgramTally& tally) {
        if (const auto& counts = tally.connections; counts.attempted + counts.refused > 0) {
            file_.write("connections", {{"job", job},
                                        {"attempted", counts.attempted},
                                        {"established", counts.established},
                                        {"dropped", counts.dropped},
                                        {"refused", counts.refused},
                                        {"abandoned", counts.abandoned},
                                        {"diverted", counts.diverted},
                                        {"last_established", counts.last_established}});
        }
        for (const StreamTally& each : tally.streams) {
            file_.write("stream", {{"job", job},
                                   {"number", each.stream},
                                   {"source", each.source},
                                   {"destination", each.destination},
                                   {"intervals", each.intervals},
                                   {"total", each.sum},
                                   {"total_of_squares", each.sum_of_squares}});
        }
    }

    /// Whether the packet comes from another region, which then counts its message.
    bool is_imported(const Event& arrival) const {
        return arrival.port < netlist_.ports(arrival.node) &&
               netlist_.region(netlist_.plug(arrival.node, arrival.port).peer) != region_.index();
    }

    Region& region_;
    const Netlist& netlist_;
    Time end_;
    RecordFile file_;
    std::int64_t in_flight_ = 0;
    /// Those with a packet in the queue being written.
    std::set<int> jobs_;
};

}  // namespace

void write_records(Region& region, Time end, const Exports& exports, const std::string& path,
                   const std::vector<Figure>& figures) {
    std::ofstream file(path);
    RecordWriter writer(region, end, file);
    region.kernel().finish(end, writer);
    writer.links(exports);
    for (const JobAccount& account : region.accounts()) writer.account(account);
    for (std::size_t job = 0; job < region.network().jobs.size(); ++job) writer.job(job);
    writer.counts();
    writer.gauges();
    for (const auto& [name, value] : figures) writer.figure(name, 0, value);
    writer.close();
    if (!file.flush()) throw InputError(path, "cannot be written: ", std::strerror(errno));
}

}  // namespace lanner
