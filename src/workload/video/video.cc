#include "workload/video/video.h"

#include <cmath>

#include "workload/video/station.h"

namespace lanner {
namespace {

/// Draws one of a link's VCs that has room for a stream, as at least one must.
std::uint8_t take_vc(std::uint32_t* streams_on, std::uint32_t vcs, std::int64_t most,
                     Random& random) {
    std::uint32_t vc = random.below(vcs);
    while (streams_on[vc] >= most) vc = random.below(vcs);
    ++streams_on[vc];
    return static_cast<std::uint8_t>(vc);
}

}  // namespace

template <class Figure>
double Video::mean_over_frames(Figure&& figure) const {
    constexpr int steps = 1000;
    constexpr double widest = 5;
    double sum = 0;
    double weights = 0;
    for (int step = -steps; step <= steps; ++step) {
        const double deviations = widest * step / steps;
        const double weight = std::exp(-deviations * deviations / 2);
        sum += weight * static_cast<double>(figure(frame_at(deviations)));
        weights += weight;
    }
    return sum / weights;
}

Video::Video(const Params& params, const JobContext& context)
    : hosts(context.hosts),
      seed(context.seed),
      level(context.level),
      circuits(context.circuits),
      flit_bytes(context.uplink_of(hosts.front()).flit_bytes),
      header_bytes(circuits > 0 ? 0 : flit_bytes),
      message_payload(params.integer("message_flits") * flit_bytes - header_bytes),
      frame_bytes(params.number("frame")),
      frame_deviation(params.choice("encoding") == "vbr" ? params.number("frame_deviation") : 0),
      frame_interval(params.integer("frame_interval")),
      most_attempts(params.integer("most_attempts")),
      packet_header_(context.packet_header),
      includes_self_(params.flag("include_self")) {
    const double flits =
        mean_over_frames([&](std::int64_t bytes) { return flits_of_frame(bytes); });
    const double rate = 8 * flits * flit_bytes * second / static_cast<double>(frame_interval);
    std::vector<double> loads_of_one;
    loads_of_one.reserve(hosts.size());
    for (const HostId host : hosts)
        loads_of_one.push_back(rate / context.uplink_of(host).bandwidth);
    count_streams(params, loads_of_one);
    if (largest_message() > context.mtu)
        params.refuse("message_flits",
                      "a message must fit one packet; lower it, or raise nic.mtu to ",
                      largest_message(), "B");
    is_limit_raised_ = params.integer_or("most_incoming", slots_per_host) < slots_per_host;
    if (targets() > 0) draw_streams(params, loads_of_one, context.host_vcs);
}

std::int64_t Video::frame_at(double deviations) const {
    return std::max<std::int64_t>(1, std::llround(frame_bytes + frame_deviation * deviations));
}

std::int64_t Video::flits_of_frame(std::int64_t bytes) const {
    const auto flits_of_message = [&](std::int64_t payload) {
        return payload > 0 ? flits_for(payload + header_bytes + packet_header_, flit_bytes) : 0;
    };
    return bytes / message_payload * flits_of_message(message_payload) +
           flits_of_message(bytes % message_payload);
}

std::uint32_t Video::draw_target(std::uint32_t sender, Random& random) const {
    const std::uint32_t drawn = random.below(targets());
    return drawn + (!includes_self_ && drawn >= sender ? 1 : 0);
}

void Video::count_streams(const Params& params, const std::vector<double>& loads_of_one) {
    constexpr double most_streams = 1e8;
    const char* const key = params.has("streams") ? "streams" : "load";
    for (const double load_of_one : loads_of_one) {
        const double wanted = params.has("streams")
                                  ? params.number("streams")
                                  : std::round(params.number("load") / load_of_one);
        if (wanted < 1) params.refuse(key, "is less than one stream; raise it to ", load_of_one);
        if (wanted * static_cast<double>(hosts.size()) > most_streams)
            params.refuse(key, "takes over ", most_streams,
                          " streams; lower it, or make frames larger");
        streams_of.push_back(static_cast<std::uint32_t>(wanted));
        slots_per_host = std::max(slots_per_host, streams_of.back());
    }
}

void Video::draw_streams(const Params& params, const std::vector<double>& loads_of_one,
                         std::uint32_t vcs) {
    const std::int64_t per_vc = circuits == 0 ? params.integer_or("streams_per_vc", 0) : 0;
    const double on_all_vcs = per_vc > 0 ? static_cast<double>(per_vc * vcs) : HUGE_VAL;
    const auto chosen_incoming = static_cast<double>(params.integer_or("most_incoming", 0));
    const auto most_incoming = [&](std::uint32_t host) {
        const double most =
            chosen_incoming > 0 ? chosen_incoming : std::floor(1 / loads_of_one[host]);
        return std::min(on_all_vcs, std::max<double>(streams_of[host], most));
    };
    const double limit =
        params.has("admission_limit") ? params.number("admission_limit") : HUGE_VAL;
    const auto admitted = [&](std::uint32_t host) {
        return std::floor(limit / loads_of_one[host]);
    };
    for (std::uint32_t host = 0; host < hosts.size() && circuits > 0; ++host)
        most_circuits_to.push_back(std::min(most_incoming(host), admitted(host)));
    std::vector<std::uint32_t> drawn(hosts.size());
    std::vector<std::uint32_t> incoming(hosts.size());
    std::vector<std::uint32_t> outgoing(hosts.size());
    std::vector<std::uint32_t> on_vc(per_vc > 0 ? hosts.size() * vcs : 0);
    streams.resize(hosts.size() * slots_per_host);
    Random random(seed, 0, Purpose::permutation);
    // Slot by slot, so that no host has the first pick.
    for (std::uint32_t slot = 0; slot < slots_per_host && slot < on_all_vcs; ++slot) {
        for (std::uint32_t sender = 0; sender < hosts.size(); ++sender) {
            if (slot >= streams_of[sender]) continue;
            // The only room that is left may be the sender's own, so the search has an end.
            std::uint32_t target = draw_target(sender, random);
            for (std::uint32_t tries = 0;
                 drawn[target] >= most_incoming(target) && tries < 20 * targets(); ++tries)
                target = draw_target(sender, random);
            ++drawn[target];
            Stream& stream = streams[std::size_t{sender} * slots_per_host + slot];
            stream.target = target;
            stream.is_admitted = outgoing[sender] < admitted(sender) &&
                                 incoming[target] < std::min(admitted(target), on_all_vcs);
            if (!stream.is_admitted) continue;
            ++outgoing[sender];
            ++incoming[target];
            if (per_vc > 0)
                stream.vc = take_vc(&on_vc[std::size_t{target} * vcs], vcs, per_vc, random);
        }
    }
}

std::vector<std::string> Video::check() const {
    constexpr double most_excess = 1.01;
    std::vector<std::string> warnings;
    if (is_limit_raised_) {
        warnings.push_back(
            concat("most_incoming is raised to ", slots_per_host,
                   ", as each host sends so many streams; to refuse some, set admission_limit"));
    }
    const double mean = mean_over_frames([](std::int64_t bytes) { return bytes; });
    if (mean > most_excess * frame_bytes) {
        warnings.push_back(
            concat("the mean frame has ", std::llround(mean),
                   "B, as none is below 1B; lower frame_deviation to a third of frame"));
    }
    return warnings;
}

void Video::install(std::uint32_t position, const HostContext& context) const {
    context.accounts[context.first_account].header_bytes = header_bytes;
    context.host.add_application(context.first_account, 1,
                                 std::make_unique<Station>(*this, position, context));
}

LANNER_MODEL(JobModel, video) {
    return {{"video",
             "Streams of frames between random pairs of hosts, cut into evenly paced messages.",
             {{"encoding", Unit::choice, "vbr", "vbr|cbr",
               "Whether frames vary in size (vbr) or are all alike (cbr)."},
              {"load", Unit::number, "0.5", "0..100",
               "The share of each host's link, with all headers; rounded to whole streams."},
              {"streams", Unit::integer, "", "1..100000000",
               "The streams that each host sends, in place of as many as make its load."},
              {"frame", Unit::size, "16666B", "1B..1GiB", "The mean size of a frame."},
              {"frame_deviation", Unit::size, "3333B", "0B..1GiB",
               "For vbr: the standard deviation of a frame's size, which is normally distributed."},
              {"frame_interval", Unit::time, "33ms", "1ns..10s",
               "The time from one frame of a stream to the next."},
              {"message_flits", Unit::integer, "20", "2..65535",
               "The length of a message in flits, with its header flit. On a circuit it has no "
               "header."},
              {"include_self", Unit::flag, "false", "",
               "Let a host draw itself as a stream's target, which it reaches through its switch."},
              {"most_incoming", Unit::integer, "", "1..1000000000",
               "Targets are drawn among hosts with fewer streams than this. Unset, what a link "
               "carries."},
              {"streams_per_vc", Unit::integer, "", "1..1000000",
               "The most streams of this job on one VC of a host's link, each way; others are "
               "refused. A packet switch has one VC for the class. Unset, there is no limit."},
              {"admission_limit", Unit::number, "", "0..100",
               "Refuse a stream that would take this job's load on its sender's or its target's "
               "link past this."},
              {"most_attempts", Unit::integer, "1000", "1..1000000",
               "On circuits: how often a stream draws a target and a VC before it gives up."}}},
            JobModel::construct<Video>};
}

}  // namespace lanner
