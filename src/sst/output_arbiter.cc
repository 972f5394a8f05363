// Lanner's arbiters at the outputs of the stock hr_router.
#include <array>
#include <memory>
#include <vector>

#include "core/packet.h"
#include "sst/declarations.h"

namespace lanner {

class OutputArbiter final : public merlin::PortInterface::OutputArbitration {
public:
    SST_ELI_REGISTER_SUBCOMPONENT(OutputArbiter, "lanner", "arbiter", LANNER_ELI_VERSION,
                                  "Any of Lanner's arbiters, as the output_arb of merlin.hr_router",
                                  SST::Merlin::PortInterface::OutputArbitration)
    LANNER_ELI_PARAMETERS({class_names}, "")

    OutputArbiter(SST::ComponentId_t id, SST::Params& params)
        : OutputArbitration(id), settings_(settings_of(params, ELI_getParams())) {}

    void setVCs(int num_vns, int* vcs_per_vn) override {
        for (int vn = 0; vn < num_vns; ++vn) vcs_.resize(vcs_.size() + vcs_per_vn[vn], {vn});
        or_fatal(*this, [&] {
            classes_ = classes_of_vns(settings_, num_vns);
            discipline_ = configure(arbiter_models(), settings_, "", classes_);
        });
        arbiter_ = discipline_->make();
    }

    int arbitrate(SST::Cycle_t cycle, merlin::PortInterface::port_queue_t* queues, int* credits,
                  bool to_nic, bool& have_packets) override {
        Contenders contenders;
        contenders.ready = 0;
        contenders.now = static_cast<Time>(cycle);
        // The port may start between two of its flit cycles.
        contenders.after_idle = cycle > free_at_ + 1;
        // The VCs of one virtual network take turns at standing for it.
        std::array<int, max_lanes> standing{};
        have_packets = false;
        for (int vc = 0; vc < static_cast<int>(vcs_.size()); ++vc) {
            if (queues[vc].empty()) continue;
            have_packets = true;
            const int vn = vcs_[vc].vn;
            merlin::RtrEvent& head = *queues[vc].front()->getEncapsulatedEvent();
            if (credits[to_nic ? vn : vc] < head.getSizeInFlits()) continue;
            if (has_bit(contenders.ready, vn) && vcs_[standing[vn]].last_turn <= vcs_[vc].last_turn)
                continue;
            contenders.ready |= bit(vn);
            contenders.heads[vn] = Contenders::Head::of_packet(
                bytes_of(head), head.getSizeInFlits(), head.getSizeInFlits(), vn, contenders.now);
            standing[vn] = vc;
        }
        if (contenders.ready == 0) return -1;
        check_new_classes(contenders.ready);
        const int vn = arbiter_->pick(contenders);
        free_at_ = cycle + contenders.heads[vn].flits;
        vcs_[standing[vn]].last_turn = ++turns_;
        if (to_nic) {
            // SST 16's hr_router charges the VC, though a NIC returns credit by virtual network.
            credits[standing[vn]] += static_cast<int>(contenders.heads[vn].flits);
            credits[vn] -= static_cast<int>(contenders.heads[vn].flits);
        }
        return standing[vn];
    }

private:
    struct Vc {
        int vn;
        std::uint64_t last_turn = 0;
    };

    void check_new_classes(Mask ready) {
        for (Mask unseen = ready & ~classes_seen_; unseen != 0; unseen &= unseen - 1) {
            or_fatal(*this, [&] { require_service(*discipline_, classes_, lowest_bit(unseen)); });
        }
        classes_seen_ |= ready;
    }

    Settings settings_;
    TrafficClasses classes_;
    std::unique_ptr<Discipline> discipline_;
    std::unique_ptr<Arbiter> arbiter_;
    std::vector<Vc> vcs_;
    Mask classes_seen_ = 0;
    SST::Cycle_t free_at_ = 0;
    std::uint64_t turns_ = 0;
};

}  // namespace lanner
