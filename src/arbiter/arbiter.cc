#include "arbiter/arbiter.h"

namespace lanner {

// Each name is a function, defined in the file of that name, that returns its model.
#define LANNER_ARBITERS                                                                 \
    round_robin(), strict_priority(), vlarb(), dtable(), deficit_round_robin(), scfq(), \
        two_rate(), virtual_clock(), fifo()

ArbiterModel LANNER_ARBITERS;

const std::vector<ArbiterModel>& arbiter_models() {
    static const std::vector<ArbiterModel> models = {LANNER_ARBITERS};
    return models;
}

void Discipline::require_service(const TrafficClasses& classes, int level, int lane) const {
    if (has_bit(served_, by_ == By::lane ? lane : level)) return;
    const std::string name = concat("class \"", classes[level].name, "\"");
    throw InputError(table_key_, "no entry serves ",
                     by_ == By::lane ? concat("lane ", lane, ", which carries ", name) : name,
                     ", so it could never send; give it an entry with a weight above 0");
}

}  // namespace lanner
