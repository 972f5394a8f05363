#include "engine/command.h"

#include <iostream>
#include <new>

#include "core/plugin.h"
#include "engine/catalogue.h"
#include "engine/progress.h"
#include "engine/records.h"
#include "workload/trace/trace.h"

namespace lanner {
namespace {

constexpr int bad_input = 2;

void check(const std::string& path) {
    const Netlist netlist(path);
    for (const std::string& warning : NetworkConfig(netlist).check()) std::cout << warning << '\n';
}

void check_routes(const std::string& path) {
    const Netlist netlist(path);
    const NetworkConfig network(netlist);
    network.routing->check(network.switch_config->lanes, network.user_classes);
}

void run(const std::string& path, const std::string& records, const KernelFactory& make_kernel) {
    const Netlist netlist(path);
    NetworkConfig network(netlist);
    const std::unique_ptr<Kernel> kernel = make_kernel(network);
    Region region(network, 0, *kernel);
    ProgressLine progress;
    kernel->run_to_end(4 * network.horizon(), [&](Time next) { progress.reached(next); });
    write_records(region, kernel->end(), {}, records);
}

}  // namespace

int run_command(const std::vector<std::string>& arguments, const KernelFactory& make_kernel) {
    try {
        if (!arguments.empty() && arguments[0] == "models") {
            std::for_each(arguments.begin() + 1, arguments.end(), load_plugin);
            write_catalogue(std::cout);
        } else if (arguments.size() == 2 && arguments[0] == "check") {
            check(arguments[1]);
        } else if (arguments.size() == 2 && arguments[0] == "routes") {
            check_routes(arguments[1]);
        } else if (arguments.size() == 2 && arguments[0] == "trace") {
            describe_trace(arguments[1], std::cout);
        } else if (arguments.size() == 3 && arguments[0] == "run") {
            run(arguments[1], arguments[2], make_kernel);
        } else {
            std::cerr << "lanner-engine " LANNER_VERSION
                         " is started by the lanner command; see lanner --help\n";
            return bad_input;
        }
    } catch (const InputError& error) {
        std::cerr << error.what() << '\n';
        return bad_input;
    } catch (const std::bad_alloc&) {
        std::cerr
            << "topology: out of memory; use a smaller network, or spread it over MPI ranks\n";
        return bad_input;
    }
    return 0;
}

}  // namespace lanner
