#pragma once

#include <chrono>
#include <iostream>

#include "core/time.h"

namespace lanner {

/// Tells the runner how far the run has come, a few times per second. If the runner has died,
/// the broken pipe ends this process too.
class ProgressLine {
public:
    void reached(Time time) {
        const auto now = std::chrono::steady_clock::now();
        if (now - last_ < std::chrono::milliseconds(100)) return;
        last_ = now;
        std::cout << "lanner-progress " << time << '\n' << std::flush;
    }

private:
    std::chrono::steady_clock::time_point last_;
};

}  // namespace lanner
