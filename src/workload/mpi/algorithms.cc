#include "workload/mpi/algorithms.h"

#include <algorithm>

#include "core/text.h"

namespace lanner {
namespace {

/// In the order of `Algorithm`, after `usual`.
constexpr const char* algorithm_names =
    "binomial|bruck|dissemination|pairwise|rabenseifner|recursive_doubling|recursive_halving|ring|"
    "scatter_allgather";

struct Menu {
    Collective collective;
    const char* algorithms;
    /// Null where there is no choice.
    const char* help;
};

constexpr std::array<Menu, 7> menus = {{
    {Collective::allreduce, "recursive_doubling|rabenseifner|ring",
     "The algorithm of allreduce. Unset, rabenseifner above long_allreduce, and otherwise "
     "recursive_doubling."},
    {Collective::allgather, "bruck|recursive_doubling|ring",
     "The algorithm of allgather, but not of allgatherv. Unset, bruck."},
    {Collective::alltoall, "pairwise|bruck",
     "The algorithm of alltoall, but not of alltoallv. Unset, pairwise."},
    {Collective::reduce_scatter, "pairwise|recursive_halving|ring",
     "The algorithm of reduce-scatter. Unset, pairwise."},
    {Collective::broadcast, "binomial|scatter_allgather",
     "The algorithm of broadcast. Unset, binomial."},
    {Collective::reduce, "binomial", nullptr},
    {Collective::barrier, "dissemination", nullptr},
}};

Algorithm algorithm_named(const std::string& name) {
    const auto names = split(algorithm_names, '|');
    return static_cast<Algorithm>(1 + std::find(names.begin(), names.end(), name) - names.begin());
}

}  // namespace

Parameters Algorithms::parameters() {
    Parameters own;
    for (const Menu& menu : menus) {
        if (menu.help != nullptr)
            own.push_back({name_of(menu.collective), Unit::choice, "", menu.algorithms, menu.help});
    }
    return in_table("algorithms", own);
}

Parameters Algorithms::parameters_of_one() {
    return {{"operation", Unit::choice, "allreduce",
             "allreduce|allgather|alltoall|reduce_scatter|broadcast|reduce|barrier",
             "The collective that the ranks call. Its root, if it has one, is rank 0."},
            {"algorithm", Unit::choice, "", algorithm_names,
             "The algorithm of the operation. Unset, the one that a trace would use."}};
}

void Algorithms::read_table(const Params& params) {
    for (const Menu& menu : menus) {
        const std::string key = concat("algorithms.", name_of(menu.collective));
        if (menu.help != nullptr && params.has(key))
            chosen_[static_cast<std::size_t>(menu.collective)] =
                algorithm_named(params.choice(key));
    }
}

Collective Algorithms::read_one(const Params& params) {
    const std::string operation = params.choice("operation");
    const Menu& menu = *std::find_if(menus.begin(), menus.end(), [&](const Menu& each) {
        return operation == name_of(each.collective);
    });
    if (!params.has("algorithm")) return menu.collective;
    const std::string name = params.choice("algorithm");
    const auto known = split(menu.algorithms, '|');
    if (std::find(known.begin(), known.end(), name) == known.end()) {
        params.refuse("algorithm", "\"", name, "\" is not an algorithm of ", operation,
                      "; choose from ", join(known, ", "));
    }
    chosen_[static_cast<std::size_t>(menu.collective)] = algorithm_named(name);
    return menu.collective;
}

Algorithm Algorithms::of(const Call& call) const {
    const Algorithm chosen = chosen_[static_cast<std::size_t>(call.collective)];
    if (chosen != Algorithm::usual || call.collective != Collective::allreduce) return chosen;
    return call.bytes > long_allreduce_ ? Algorithm::rabenseifner : Algorithm::recursive_doubling;
}

}  // namespace lanner
