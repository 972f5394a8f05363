#include "routing/routing.h"

namespace lanner {

// Each name is a function, defined in the file of that name, that returns its model.
#define LANNER_ROUTINGS                                                                           \
    direct(), tree(), minimal(), valiant(), ugal(), piggyback(), par(), qcn(), dimension_order(), \
        min_hop(), up_down(), tables()

RoutingModel LANNER_ROUTINGS;

const std::vector<RoutingModel>& routing_models() {
    static const std::vector<RoutingModel> models = {LANNER_ROUTINGS};
    return models;
}

}  // namespace lanner
