#include "engine/records.h"

#include <cerrno>
#include <cstring>
#include <fstream>

namespace lanner {
namespace {

std::ostream& operator<<(std::ostream& out, const Place& place) {
    return out << place.node << ' ' << static_cast<int>(place.stage) << ' ' << place.port << ' '
               << place.lane << ' ' << place.channel;
}

std::string decimal(Wide value) {
    std::string digits(1, static_cast<char>('0' + value % 10));
    while ((value /= 10) != 0) digits.insert(digits.begin(), static_cast<char>('0' + value % 10));
    return digits;
}

class RecordWriter final : public Survey {
public:
    RecordWriter(Region& region, std::ostream& out)
        : region_(region), netlist_(region.blueprint().netlist), out_(out) {}

    template <class... Fields>
    void line(const char* name, const Fields&... fields) {
        out_ << name;
        ((out_ << ' ' << fields), ...);
        out_ << '\n';
    }

    void queue(const Place& place, const PacketQueue& packets, std::optional<Wait> wait) override {
        int flits = 0;
        int finite_job = -1;
        for (const Packet* packet = packets.front(); packet != nullptr; packet = packet->next) {
            flits += packet->flits;
            if (!packet->is_tallied()) continue;
            // A packet is injected only when it leaves its NIC.
            if (!netlist_.is_host(place.node) || !packet->is_data()) ++queued_;
            const JobAccount& account = region_.accounts()[packet->job];
            if (account.finite) finite_job = account.job;
        }
        if (wait) line("wait", place, wait->on, flits, wait->unreturned.value_or(-1));
        if (finite_job >= 0) line("holds", place, finite_job);
    }

    void port(NodeId node, int port, const PortCounters& counters) override {
        const Netlist::Plug& plug = netlist_.plug(node, port);
        line("port", node, port, plug.peer, plug.peer_port,
             static_cast<int>(netlist_.cable(plug).kind), counters.run_packets, counters.packets,
             counters.bytes, counters.busy, counters.without_credit, counters.pauses);
        int level = 0;
        for (const auto& series : region_.logbook().stalls(node, port)) {
            series.for_each([&](Time start, const Logbook::Stalls& bin) {
                const auto& [sent, green, yellow, red] = bin.counts;
                if (sent + green + yellow + red > 0)
                    line("stalls", node, port, level, start, sent, green, yellow, red);
            });
            ++level;
        }
    }

    void stash(std::int64_t capacity, std::int64_t held) override { line("stash", capacity, held); }

    void gauges(Time end) {
        for (Logbook::NamedGauge each : region_.logbook().gauges()) {
            each.gauge.run_until(end);
            each.gauge.series().for_each([&](Time start, Wide sum) {
                line("gauge", each.node, each.port, start, decimal(sum), '\t', each.name);
            });
        }
    }

    void counters() {
        for (std::size_t index = 0; index < counter_infos.size(); ++index) {
            for (int level = 0; level < static_cast<int>(region_.blueprint().classes.size());
                 ++level) {
                const auto& series = region_.logbook().total(static_cast<Counter>(index), level);
                series.for_each([&](Time start, std::uint64_t count) {
                    if (count > 0)
                        line("count", level, start, count, '\t', counter_infos[index].name);
                });
            }
        }
    }

    void account(const JobAccount& account) {
        const JobTally& tally = account.tally;
        const auto of_account = [&](const char* name, const auto&... fields) {
            line(name, account.job, account.level, fields...);
        };
        const JobTally::Payload shown =
            account.is_program && !region_.blueprint().jobs[account.job].job->is_video()
                ? tally.point_to_point
                : JobTally::Payload{tally.messages, tally.bytes};
        of_account("account", account.finite, tally.injected, tally.delivered, tally.dropped,
                   tally.lost_messages, tally.offered_messages, tally.messages, shown.messages,
                   shown.bytes, tally.collective.messages, tally.collective.bytes,
                   tally.open_sources, tally.offered_bytes, tally.accepted_bytes,
                   tally.accepted_packets, tally.misrouted, tally.fingerprint,
                   decimal(tally.latency.sum()), tally.latency.least(), tally.latency.most(),
                   tally.last_delivery);
        tally.latency.for_each(
            [&](Time middle, std::uint64_t count) { of_account("latency", middle, count); });
        tally.series.for_each([&](Time start, const TrafficBin& bin) {
            of_account("bin", start, bin.offered_bytes, bin.accepted_bytes, bin.dropped_bytes,
                       bin.messages, bin.packets, bin.misrouted, decimal(bin.latency_sum));
        });
    }

    /// Text comes last on its line, after a tab.
    void program(std::size_t job, const ProgramTally& tally) {
        if (tally.calls > 0) line("calls", job, tally.calls);
        for (const auto& [name, calls] : tally.skipped) line("skipped", job, calls, '\t', name);
        for (const auto& each : tally.collectives) {
            const Histogram& latency = each.second;
            line("collective", job, decimal(latency.sum()), latency.least(), latency.most(), '\t',
                 each.first);
            latency.for_each([&](Time middle, std::uint64_t count) {
                line("collective_latency", job, middle, count, '\t', each.first);
            });
        }
        const auto& [attempted, established, dropped, refused] = tally.connections;
        if (attempted + refused > 0)
            line("connections", job, attempted, established, dropped, refused);
        for (const StreamTally& each : tally.streams) {
            line("stream", job, each.stream, each.source, each.destination, each.intervals,
                 each.sum, decimal(each.sum_of_squares));
        }
        for (const auto& finished : tally.finished)
            line("finished", job, finished.rank, finished.time);
        for (const auto& blocked : tally.blocked)
            line("blocked", job, blocked.rank, '\t', blocked.reason);
    }

    void job(std::size_t number) {
        const Blueprint::PlacedJob& placed = region_.blueprint().jobs[number];
        program(number, region_.accounts()[placed.first_account].program);
        for (std::uint32_t rank = 0; region_.index() == 0 && rank < placed.hosts.size(); ++rank) {
            if (!placed.job->sends(rank)) line("silent", number, placed.hosts[rank]);
        }
    }

    std::int64_t queued() const { return queued_; }

private:
    Region& region_;
    const Netlist& netlist_;
    std::ostream& out_;
    std::int64_t queued_ = 0;
};

}  // namespace

void write_records(Region& region, Time end, std::int64_t net_exports, const std::string& path) {
    std::ofstream file(path);
    RecordWriter writer(region, file);
    region.kernel().finish(end, writer);
    for (const JobAccount& account : region.accounts()) writer.account(account);
    for (std::size_t job = 0; job < region.blueprint().jobs.size(); ++job) writer.job(job);
    writer.counters();
    writer.gauges(end);
    const auto on_links = static_cast<std::int64_t>(region.kernel().packets_on_links());
    writer.line("end", end, writer.queued() + on_links + net_exports);
    if (!file.flush()) throw InputError(path, "cannot be written: ", std::strerror(errno));
}

}  // namespace lanner
