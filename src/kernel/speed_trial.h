#pragma once

#include <array>
#include <chrono>
#include <cstddef>

namespace lanner {

/// Finds out by the clock whether an aid to speed pays, as that depends on how much of the shared
/// cache others are using. The aid must change no result.
template <class Clock = std::chrono::steady_clock>
class SpeedTrial {
public:
    /// Calls `work(bool is_aided)`, which is to handle so many events.
    template <class Work>
    void run(std::size_t events, Work&& work) {
        calls_ = (calls_ + 1) % calls_in_cycle;
        // Both ways are timed in neighbouring calls, so that a change of load falls on both.
        const bool is_timed = calls_ < 2;
        const bool is_aided = is_timed ? calls_ == 0 : costs_[1].is_below(costs_[0]);
        const auto start = is_timed ? Clock::now() : typename Clock::time_point();
        work(is_aided);
        if (is_timed) costs_[is_aided ? 1 : 0].add(Clock::now() - start, events);
    }

private:
    static constexpr int calls_in_cycle = 32;

    /// Sums in which each trial counts for less than the one after it.
    struct Cost {
        static constexpr double fading = 0.875;

        void add(typename Clock::duration time, std::size_t more_events) {
            ticks = fading * ticks + static_cast<double>(time.count());
            events = fading * events + static_cast<double>(more_events);
        }
        bool is_below(const Cost& other) const {
            return ticks * other.events <= other.ticks * events;
        }

        double ticks = 0;
        double events = 0;
    };

    /// Without the aid, and with it.
    std::array<Cost, 2> costs_{};
    int calls_ = 0;
};

}  // namespace lanner
