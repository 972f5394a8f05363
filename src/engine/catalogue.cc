#include "engine/catalogue.h"

#include "host/host.h"
#include "switch/switch.h"
#include "workload/job.h"

namespace lanner {
namespace {

void write_model(std::ostream& out, const char* section, const ModelInfo& info) {
    out << "model\t" << section << '\t' << info.name << '\t' << info.summary << '\n';
    for (const Parameter& parameter : info.parameters) {
        out << "parameter\t" << parameter.name << '\t' << unit_name(parameter.unit) << '\t'
            << parameter.fallback << '\t' << parameter.range << '\t' << parameter.help << '\t'
            << parameter.per_class << '\n';
    }
}

}  // namespace

void write_catalogue(std::ostream& out) {
    out << "version\t" LANNER_VERSION "\n";
    for (const auto& model : routing_models()) write_model(out, "routing", model.info);
    for (const auto& model : switch_models()) write_model(out, "switch", model.info);
    for (const auto& model : arbiter_models()) write_model(out, "arbiter", model.info);
    write_model(out, "nic", NicDesign::info());
    for (const auto& model : job_models()) write_model(out, "job", model.info);
}

}  // namespace lanner
