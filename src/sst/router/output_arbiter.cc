// Lanner's arbiters at the outputs of the stock hr_router.
#include <memory>
#include <vector>

#include "arbiter/contest.h"
#include "core/packet.h"
#include "sst/declarations.h"
#include "sst/router/merlin_routing.h"

namespace lanner {

class OutputArbiter final : public merlin::PortInterface::OutputArbitration {
public:
    SST_ELI_REGISTER_SUBCOMPONENT(OutputArbiter, "lanner", "arbiter", LANNER_ELI_VERSION,
                                  "Any of Lanner's arbiters, as the output_arb of merlin.hr_router",
                                  SST::Merlin::PortInterface::OutputArbitration)
    LANNER_ELI_PARAMETERS({class_names}, "")

    OutputArbiter(SST::ComponentId_t id, SST::Params& params)
        : OutputArbitration(id), settings_(settings_of(params)) {
        or_fatal(*this, [&] { prepare_arbiter(settings_, ""); });
        const auto kind = settings_.find("kind");
        if (kind != settings_.end() && kind->second == "fifo") {
            warn_once(
                "hr_router does not say when a packet arrived, so under fifo, virtual networks "
                "with a backlog take turns; use one of Lanner's switches");
        }
    }

    void serialize_order(SST::Core::Serialization::serializer& ser) override {
        refuse_checkpoint(*this, ser);
    }

    void setVCs(int num_vns, int* vcs_per_vn) override {
        for (int vn = 0; vn < num_vns; ++vn) vcs_.resize(vcs_.size() + vcs_per_vn[vn], {vn});
        or_fatal(*this, [&] {
            classes_ = classes_of_vns(settings_, num_vns);
            arbiter_config_ = configure(models<ArbiterModel>(), settings_, "", classes_);
        });
        arbiter_ = arbiter_config_->make();
    }

    int arbitrate(SST::Cycle_t cycle, merlin::PortInterface::port_queue_t* queues, int* credits,
                  bool to_nic, bool& have_packets) override {
        const auto now = static_cast<Time>(cycle);
        Contest<int> contest;
        // The port may start between two of its flit cycles.
        contest.begin(now, cycle > free_at_ + 1);
        have_packets = false;
        for (int vc = 0; vc < static_cast<int>(vcs_.size()); ++vc) {
            if (queues[vc].empty()) continue;
            have_packets = true;
            const int vn = vcs_[vc].vn;
            merlin::RtrEvent& head = *queues[vc].front()->getEncapsulatedEvent();
            if (head.getRouteVN() != vn) or_fatal(*this, [&] { refuse_vc(head, vc); });
            const int flits = head.getSizeInFlits();
            if (credits[to_nic ? vn : vc] < flits) continue;
            contest.enter(vn, vc, vcs_[vc].last_turn, [&] {
                return Contenders::Head::of_packet(bytes_of(head), flits, flits, vn, now);
            });
        }
        if (contest.entered() == 0) return -1;
        check_new_classes(contest.entered());
        const int vn = or_fatal(*this, [&] { return contest.decide(*arbiter_); });
        const int vc = contest.queue_of(vn);
        const int flits = queues[vc].front()->getEncapsulatedEvent()->getSizeInFlits();
        free_at_ = cycle + flits;
        vcs_[vc].last_turn = ++turns_;
        if (to_nic) {
            // SST 16's hr_router charges the VC, though a NIC returns credit by virtual network.
            credits[vc] += flits;
            credits[vn] -= flits;
        }
        return vc;
    }

private:
    struct Vc {
        int vn;
        Time last_turn = 0;
    };

    void check_new_classes(Mask ready) {
        for (Mask unseen = ready & ~classes_seen_; unseen != 0; unseen &= unseen - 1) {
            or_fatal(*this,
                     [&] { require_service(*arbiter_config_, classes_, lowest_bit(unseen)); });
        }
        classes_seen_ |= ready;
    }

    Settings settings_;
    TrafficClasses classes_;
    std::unique_ptr<ArbiterConfig> arbiter_config_;
    std::unique_ptr<Arbiter> arbiter_;
    std::vector<Vc> vcs_;
    Mask classes_seen_ = 0;
    SST::Cycle_t free_at_ = 0;
    Time turns_ = 0;
};

}  // namespace lanner
