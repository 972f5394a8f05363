#pragma once

#include <memory>

#include "kernel/kernel.h"
#include "sst/timebase.h"

namespace lanner {

/// An SST component that runs a kernel.
///
/// Time is cut into equal windows. The kernel runs a whole window when SST reaches its start,
/// which is exact as long as nothing that SST delivers is due sooner than a window later.
/// Windows without events are skipped.
class KernelComponent : public SST::Component, protected RemoteSink {
public:
    explicit KernelComponent(SST::ComponentId_t id);

    Time now() const { return timebase_.time(getCurrentSimCycle()); }
    const Timebase& timebase() const { return timebase_; }
    /// The delay, in ticks, of what is to leave at `time`.
    SST::SimTime_t ticks_until(Time time) const {
        return timebase_.ticks(time) - getCurrentSimCycle();
    }

    void serialize_order(SST::Core::Serialization::serializer& ser) override {
        refuse_checkpoint(*this, ser);
    }

    /// When the run ended; `never` if that was for want of events. It is known from `finish()` on.
    Time end_of_run() const {
        const SST::SimTime_t end = getEndSimCycle();
        return is_end_of_time(end) ? never : timebase_.time(end);
    }

    Kernel& kernel() { return *driver_->kernel_; }
    /// Makes sure that the window of `time` will run.
    void run_by(Time time);

protected:
    void make_kernel(NodeId nodes, Time lookahead, Time horizon, Time window,
                     Districts districts = {});
    /// In place of a kernel of its own. `driver` must be on the same thread.
    void use_kernel_of(KernelComponent& driver) { driver_ = &driver; }
    /// Called when all before `limit` has run. Returns the next time at which to run.
    virtual Time window_done(Time limit) = 0;

    /// A time base of one tick, for links.
    SST::TimeConverter tick() const { return getTimeConverter(getCoreTimeBase()); }

private:
    void run_window(SST::Event* alarm);

    Timebase timebase_;
    /// The component that owns the kernel and runs its windows.
    KernelComponent* driver_ = this;
    std::unique_ptr<Kernel> kernel_;
    SST::Link* alarm_link_;
    Time window_ = 0;
    Time alarm_ = never;
};

}  // namespace lanner
