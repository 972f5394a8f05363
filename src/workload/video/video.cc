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

Video::Video(const Params& params, const JobContext& context)
    : hosts(context.hosts),
      seed(context.seed),
      level(context.level),
      circuits(context.circuits),
      flit_bytes(context.uplink.flit_bytes),
      header_bytes(circuits > 0 ? 0 : flit_bytes),
      message_payload(params.integer("message_flits") * flit_bytes - header_bytes),
      frame_bytes(params.number("frame")),
      frame_deviation(params.choice("encoding") == "vbr" ? params.number("frame_deviation") : 0),
      frame_interval(params.integer("frame_interval")),
      most_attempts(params.integer("most_attempts")) {
    constexpr double most_streams = 1e8;
    const double with_headers =
        frame_bytes * static_cast<double>(largest_message()) / static_cast<double>(message_payload);
    const double load_of_one =
        8 * with_headers * second / static_cast<double>(frame_interval) / context.uplink.bandwidth;
    const double wanted = std::round(params.number("load") / load_of_one);
    if (wanted < 1) params.refuse("load", "is less than one stream; raise it to ", load_of_one);
    if (wanted * static_cast<double>(hosts.size()) > most_streams)
        params.refuse("load", "takes over ", most_streams,
                      " streams; lower it, or make frames larger");
    streams_per_host = static_cast<std::uint32_t>(wanted);
    if (largest_message() > context.mtu)
        params.refuse("message_flits",
                      "a message must fit one packet; lower it, or raise nic.mtu to ",
                      largest_message(), "B");
    is_limit_raised = params.integer_or("most_incoming", streams_per_host) < streams_per_host;
    if (hosts.size() > 1) draw_streams(params, load_of_one, context.host_vcs);
}

void Video::draw_streams(const Params& params, double load_of_one, std::uint32_t vcs) {
    const auto others = static_cast<std::uint32_t>(hosts.size() - 1);
    const std::int64_t per_vc = circuits == 0 ? params.integer_or("streams_per_vc", 0) : 0;
    const double on_all_vcs = per_vc > 0 ? static_cast<double>(per_vc * vcs) : HUGE_VAL;
    const double allowed =
        params.has("most_incoming") ? params.number("most_incoming") : std::floor(1 / load_of_one);
    const double most_incoming = std::min(on_all_vcs, std::max<double>(streams_per_host, allowed));
    const double admitted = params.has("admission_limit")
                                ? std::floor(params.number("admission_limit") / load_of_one)
                                : HUGE_VAL;
    std::vector<std::uint32_t> drawn(hosts.size());
    std::vector<std::uint32_t> incoming(hosts.size());
    std::vector<std::uint32_t> outgoing(hosts.size());
    std::vector<std::uint32_t> on_vc(per_vc > 0 ? hosts.size() * vcs : 0);
    streams.resize(hosts.size() * streams_per_host);
    Random random(seed, 0, Purpose::permutation);
    // Slot by slot, so that no host has the first pick.
    for (std::uint32_t slot = 0; slot < streams_per_host && slot < on_all_vcs; ++slot) {
        for (std::uint32_t sender = 0; sender <= others; ++sender) {
            // The only room that is left may be the sender's own, so the search has an end.
            std::uint32_t target = draw_other(random, sender, others);
            for (std::uint32_t tries = 0; drawn[target] >= most_incoming && tries < 20 * others;
                 ++tries)
                target = draw_other(random, sender, others);
            ++drawn[target];
            Stream& stream = streams[std::size_t{sender} * streams_per_host + slot];
            stream.target = target;
            stream.is_admitted =
                outgoing[sender] < admitted && incoming[target] < std::min(admitted, on_all_vcs);
            if (!stream.is_admitted) continue;
            ++outgoing[sender];
            ++incoming[target];
            if (per_vc > 0)
                stream.vc = take_vc(&on_vc[std::size_t{target} * vcs], vcs, per_vc, random);
        }
    }
}

std::vector<std::string> Video::check() const {
    if (!is_limit_raised) return {};
    return {concat("most_incoming is raised to ", streams_per_host,
                   ", as each host sends so many streams; to refuse some, set admission_limit")};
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
               "The share of each host's link, header flits included; rounded to whole streams."},
              {"frame", Unit::size, "16666B", "1B..1GiB", "The mean size of a frame."},
              {"frame_deviation", Unit::size, "3333B", "0B..1GiB",
               "For vbr: the standard deviation of a frame's size, which is normally distributed."},
              {"frame_interval", Unit::time, "33ms", "1ns..10s",
               "The time from one frame of a stream to the next."},
              {"message_flits", Unit::integer, "20", "2..65535",
               "The length of a message in flits, with its header flit. On a circuit it has no "
               "header."},
              {"most_incoming", Unit::integer, "", "1..1000000000",
               "Targets are drawn among hosts with fewer streams than this. Unset, what a link "
               "carries."},
              {"streams_per_vc", Unit::integer, "", "1..1000000",
               "The most streams on one VC of a host's link, each way; others are refused. A "
               "packet switch has one VC for the class. Unset, there is no limit."},
              {"admission_limit", Unit::number, "", "0..100",
               "Refuse a stream that would take its sender's or its target's link past this load."},
              {"most_attempts", Unit::integer, "1000", "1..1000000",
               "On circuits: how often a stream draws a target and a VC before it gives up."}}},
            JobModel::construct<Video>};
}

}  // namespace lanner
