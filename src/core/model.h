#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/params.h"

namespace lanner {

struct ModelInfo {
    const char* name;
    const char* summary;
    Parameters parameters;
};

/// A selectable model: what it says of itself, and how to configure it.
template <class Product, class Context>
struct Model {
    ModelInfo info;
    std::unique_ptr<Product> (*configure)(const Params&, const Context&);

    /// The `configure` of a product whose constructor takes the same arguments.
    template <class Concrete>
    static std::unique_ptr<Product> construct(const Params& params, const Context& context) {
        return std::make_unique<Concrete>(params, context);
    }
};

/// Configures the model that `prefix`kind names, or the first of the table if none is named.
template <class Product, class Context>
std::unique_ptr<Product> configure(const std::vector<Model<Product, Context>>& models,
                                   const Settings& settings, const std::string& prefix,
                                   const Context& context) {
    const auto given = settings.find(prefix + "kind");
    const std::string kind = given == settings.end() ? models.front().info.name : given->second;
    std::string known;
    for (const auto& model : models) {
        if (kind == model.info.name) {
            return model.configure(Params(settings, prefix, model.info.parameters), context);
        }
        known += concat(known.empty() ? "" : ", ", model.info.name);
    }
    throw InputError(prefix + "kind", "\"", kind, "\" is not one of ", known);
}

}  // namespace lanner
