#include "engine/catalogue.h"

#include "core/text.h"
#include "host/host.h"
#include "switch/omnipath/centre_buffer.h"
#include "workload/mpi/program.h"

namespace lanner {
namespace {

void write_model(std::ostream& out, const std::string& section, const ModelInfo& info,
                 const std::string& plugin) {
    out << "model\t" << section << '\t' << info.name << '\t' << info.summary << '\t' << plugin
        << '\n';
    for (const Parameter& parameter : info.parameters) {
        out << "parameter\t" << parameter.name << '\t' << unit_name(parameter.unit) << '\t'
            << parameter.fallback << '\t' << parameter.range << '\t' << parameter.help << '\t'
            << parameter.per_class << '\t' << parameter.synonym << '\n';
    }
}

template <class Names>
void write_names(std::ostream& out, const char* constant, const Names& names) {
    out << "constant\t" << constant << '\t' << join(names, ",") << '\n';
}

}  // namespace

void write_catalogue(std::ostream& out) {
    out << "version\t" LANNER_VERSION "\n";
    out << "constant\tmost_classes\t" << max_lanes << "\nconstant\tmport_ports\t" << mport_size
        << '\n';
    write_names(out, "collectives", collective_names);
    write_names(out, "call_kinds", Call::kind_names);
    write_names(out, "stages", Place::stage_names);
    const std::vector<RegisteredModel> all = registered_models();
    for (const std::string section : {"routing", "switch", "arbiter", "nic", "congestion", "job"}) {
        if (section == "nic") write_model(out, section, NicConfig::info(), "");
        if (section == "job") write_model(out, "host", HostCosts::info(), "");
        for (const RegisteredModel& model : all) {
            if (model.section == section) write_model(out, section, model.info, model.plugin);
        }
    }
}

}  // namespace lanner
