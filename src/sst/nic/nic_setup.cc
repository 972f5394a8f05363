// How a NIC is configured, and joins the network in Merlin's handshake.
#include <numeric>
#include <utility>

#include "core/text.h"
#include "sst/nic/nic.h"
#include "sst/worm_event.h"

namespace lanner {

const Parameters& Nic::parameters() {
    static const Parameters declared = {
        {"link_bw", Unit::bandwidth, "1000Tb/s", "1Mb/s..1000Tb/s",
         "The link runs at the lower of this and the router's rate."},
        {"input_buf_size", Unit::size, "16KiB", "1B..1GiB",
         "The NIC's buffer for arriving packets, in each class."},
        {"output_buf_size", Unit::size, "16KiB", "1B..1GiB",
         "The NIC's buffer for packets that wait to be sent, in each class."},
        {"traffic_class", Unit::integer, "", "0..31",
         "One class for all of the owner's virtual networks."},
        {"vn_remap", Unit::integers, "", "-1..31",
         "A class for each of the owner's virtual networks, or -1 for one that it does not use. "
         "Unset, the router's map applies, or the class of the same number."},
        class_names,
        {"deliver_at", Unit::choice, "head", "head|tail",
         "When a packet is passed to the owner. Merlin does so at its head."},
        {"port_name", Unit::text, "rtr_port", "",
         "The owner's port, where the NIC is loaded anonymously."},
        {"id", Unit::integer, "", "0..1000000000",
         "The endpoint's number, for owners that ask before the router has told it."},
        {"use_nid_remap", Unit::flag, "false", "", "Number the endpoints within the job."},
        {"nid_map_name", Unit::text, "", "",
         "Numbers the endpoints within the group that has this name, in place of use_nid_remap "
         "and job_id."},
        {"job_id", Unit::integer, "0", "-1..1000000000",
         "For use_nid_remap: the number of the endpoint's job."},
        {"job_size", Unit::integer, "", "1..1000000000",
         "For use_nid_remap and nid_map_name: how many endpoints the job has."},
        {"logical_nid", Unit::integer, "", "0..1000000000",
         "For use_nid_remap and nid_map_name: this endpoint's number in its job."},
    };
    return declared;
}

Nic::Nic(SST::ComponentId_t id, SST::Params& params, int logical_vns)
    : SimpleNetwork(id), settings_(settings_of(params)), timebase_(*this), arrived_(logical_vns) {
    // An owner that loads its NIC anonymously may hand it all of its own parameters.
    if (!isAnonymous()) warn_of_unknown(settings_, ELI_getParams(), "lanner.nic");
    or_fatal(*this, [&] {
        prepare_arbiter(settings_, "arbiter.");
        configure_from(Params(settings_, "", parameters()), logical_vns);
    });
}

void Nic::configure_from(const Params& params, int logical_vns) {
    const SST::TimeConverter tick = getTimeConverter(getCoreTimeBase());
    const std::string port = isAnonymous() ? params.text("port_name") : "rtr_port";
    link_ = configureLink(port, tick, handler<&Nic::receive>(this));
    if (link_ == nullptr) throw InputError(port, "has no link; connect it to a router");
    alarm_link_ = configureSelfLink(port + "_send", tick, handler<&Nic::transmit>(this));
    if (params.choice("deliver_at") == "tail") {
        tail_link_ = configureSelfLink(port + "_tail", tick, handler<&Nic::accept>(this));
    }
    bandwidth_ = bits_per_second(params.number("link_bw"));
    input_bits_ = 8 * params.integer("input_buf_size");
    output_bits_ = 8 * params.integer("output_buf_size");
    if (params.has("id")) id_ = params.integer("id");
    read_vn_remap(params, logical_vns);
    read_nid_map(params);
    register_statistics();
}

void Nic::read_vn_remap(const Params& params, int logical_vns) {
    class_of_vn_.resize(logical_vns);
    std::iota(class_of_vn_.begin(), class_of_vn_.end(), 0);
    has_own_map_ = params.has("traffic_class") || params.has("vn_remap");
    if (params.has("traffic_class")) {
        if (params.has("vn_remap"))
            params.refuse("traffic_class", "and vn_remap set the same thing; remove one");
        class_of_vn_.assign(logical_vns, static_cast<int>(params.integer("traffic_class")));
    } else if (has_own_map_) {
        const auto map = params.integers("vn_remap");
        if (map.size() != class_of_vn_.size()) {
            params.refuse("vn_remap", "has ", map.size(), " entries for the owner's ", logical_vns,
                          " virtual networks; give one for each");
        }
        class_of_vn_.assign(map.begin(), map.end());
    }
    for (const int level : class_of_vn_)
        lanes_.resize(std::max<std::size_t>(lanes_.size(), level + 1));
}

void Nic::read_nid_map(const Params& params) {
    const bool is_named = params.has("nid_map_name");
    if (is_named && params.flag("use_nid_remap"))
        params.refuse("nid_map_name", "and use_nid_remap set the same thing; remove one");
    remaps_ids_ = is_named || params.flag("use_nid_remap");
    if (remaps_ids_) {
        for (const char* const key : {"logical_nid", "job_size"}) {
            if (!params.has(key)) params.refuse(key, "is required to number endpoints in a job");
        }
        logical_id_ = params.integer("logical_nid");
        job_size_ = params.integer("job_size");
        if (logical_id_ >= job_size_) params.refuse("logical_nid", "is not below job_size");
        // The name and the size are linkcontrol's, so that one job can have NICs of both kinds.
        id_map_.initialize(is_named ? params.text("nid_map_name")
                                    : concat("job_", params.integer("job_id"), "_nid_map"),
                           job_size_ * sizeof(nid_t));
    }
}

// Only for the classes known at construction, which is when SST wants them.
void Nic::register_statistics() {
    const auto named = split(Params(settings_, "", parameters()).text(class_names.name), ',');
    const auto classes = static_cast<int>(std::max({lanes_.size(), named.size(), std::size_t{1}}));
    const auto plain = [&](const char* name) { return registerStatistic<std::uint64_t>(name); };
    latency_ns_ = plain("packet_latency_ns");
    link_statistics_ = LinkStatistics(plain);
    for (const TrafficClass& counted : classes_of_vns(settings_, classes)) {
        const auto counter = [&](const char* name) {
            return registerStatistic<std::uint64_t>(name, counted.name);
        };
        statistics_.push_back({counter("sent_bytes"), counter("received_bytes"),
                               counter("packet_latency"), counter("early_bytes"),
                               CounterStatistics(Counted::stalls, counter)});
    }
}

void Nic::init(unsigned int phase) {
    if (phase == 0) {
        link_->sendUntimedData(handshake<NicGreeting>(Word::REPORT_BW, 0, bandwidth_));
        link_->sendUntimedData(handshake(Word::REQUEST_VNS, static_cast<int>(class_of_vn_.size())));
        return;
    }
    receive_untimed();
    if (phase == 1 && remaps_ids_) {
        id_map_.write(static_cast<int>(logical_id_), id_);
        id_map_.publish();
    }
    if (phase != 2) return;
    for (SST::Event* const credit : or_fatal(*this, [&] { return join_network(); }))
        link_->sendUntimedData(credit);
    for (auto& request : std::exchange(untimed_out_, {})) sendUntimedData(request.release());
}

// As in linkcontrol: what the owner did not read during init() must not come back in complete().
void Nic::setup() { untimed_in_.clear(); }

void Nic::complete(unsigned int /*phase*/) { receive_untimed(); }

void Nic::finish() { link_statistics_.finish(getCurrentSimCycle()); }

void Nic::receive_untimed() {
    while (SST::Event* const event = link_->recvUntimedData()) {
        if (type_of(event) == merlin::BaseRtrEvent::INITIALIZATION) {
            or_fatal(*this, [&] { hear(*std::unique_ptr<Word>(static_cast<Word*>(event))); });
        } else if (type_of(event) == merlin::BaseRtrEvent::CREDIT) {
            file_credit(event);
        } else {
            untimed_in_.emplace_back(static_cast<merlin::RtrEvent*>(event));
        }
    }
}

void Nic::hear(const Word& word) {
    if (word.command == Word::REPORT_BW) {
        if (bandwidth_ > word.ua_value) bandwidth_ = word.ua_value;
        if (dynamic_cast<const WormGreeting*>(&word) != nullptr) tail_link_ = nullptr;
    } else if (word.command == Word::REPORT_FLIT_SIZE) {
        flit_bits_ = static_cast<int>(word.ua_value.getRoundedValue());
    } else if (word.command == Word::REPORT_ID) {
        id_ = word.int_value;
    } else if (word.command != Word::REQUEST_VNS || flit_bits_ == 0) {
        throw InputError("rtr_port", "the link does not lead to a router's port for endpoints");
    } else if (vn_words_++ == 0) {
        classes_ = classes_of_vns(settings_, word.int_value);
    } else if (!has_own_map_) {
        class_of_vn_.at(vn_words_ - 2) = std::max(-1, word.int_value);
    }
}

std::vector<SST::Event*> Nic::join_network() {
    int highest = -1;
    for (const int level : class_of_vn_) highest = std::max(highest, level);
    if (highest >= static_cast<int>(classes_.size())) {
        const char* const key =
            settings_.count("traffic_class") != 0 ? "traffic_class" : "vn_remap";
        throw InputError(key, "the owner sends in class ", highest, ", but the network has ",
                         classes_.size(), "; choose a lower one, or raise the routers' num_vns");
    }
    lanes_.resize(classes_.size());
    rate_ = FlitRate(1, bandwidth_.getDoubleValue() * 8 / flit_bits_);
    arbiter_config_ = configure(models<ArbiterModel>(), settings_, "arbiter.", classes_);
    arbiter_ = arbiter_config_->make();
    // In every class, so that jobs in different classes can talk to each other.
    std::vector<SST::Event*> credits(classes_.size());
    // Merlin rounds to the nearest flit.
    const auto flits = static_cast<int>((input_bits_ + flit_bits_ / 2) / flit_bits_);
    for (std::size_t level = 0; level < credits.size(); ++level)
        credits[level] = new merlin::credit_event(static_cast<int>(level), flits);
    return credits;
}

void Nic::file_credit(SST::Event* event) {
    const std::unique_ptr<merlin::credit_event> credit(static_cast<merlin::credit_event*>(event));
    Lane& lane = lanes_[credit->vc];
    if (lane.router_buffer < 0) lane.router_buffer = credit->credits;
    lane.credits += credit->credits;
}

void Nic::sendUntimedData(Request* request) {
    if (!isNetworkInitialized()) {
        untimed_out_.emplace_back(request);
        return;
    }
    if (request->dest != INIT_BROADCAST_ADDR) request->dest = physical(request->dest);
    link_->sendUntimedData(new merlin::RtrEvent(request, id_, 0));
}

Nic::Request* Nic::recvUntimedData() {
    if (untimed_in_.empty()) return nullptr;
    Request* const request = untimed_in_.front()->takeRequest();
    untimed_in_.pop_front();
    return request;
}

// The owner never called init(), so the switch repeats the handshake in simulated time.
void Nic::hear_late(SST::Event* event) {
    or_fatal(*this, [&] {
        if (type_of(event) == merlin::BaseRtrEvent::CTRL) {
            throw InputError("enable_congestion_management",
                             "this NIC does not take part; turn it off");
        }
        if (remaps_ids_) {
            throw InputError(
                settings_.count("nid_map_name") != 0 ? "nid_map_name" : "use_nid_remap",
                "needs an owner that calls init(); turn it off");
        }
        hear(*std::unique_ptr<Word>(static_cast<Word*>(event)));
        if (vn_words_ == 0) return;
        for (SST::Event* const credit : join_network()) link_->send(credit);
    });
}

}  // namespace lanner
