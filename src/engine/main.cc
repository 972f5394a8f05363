#include "engine/command.h"
#include "engine/districts.h"

int main(int argc, char** argv) {
    using namespace lanner;
    return run_command({argv + 1, argv + argc}, [](const Blueprint& blueprint) {
        return std::make_unique<Kernel>(blueprint.kernel_nodes(), blueprint.lookahead(),
                                        blueprint.horizon(), districts_of(blueprint, 0));
    });
}
