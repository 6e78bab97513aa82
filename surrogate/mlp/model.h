#pragma once

#include "core/hdf5.h"
#include "surrogate/mlp/encoding.h"
#include "surrogate/mlp/error_table.h"
#include "surrogate/mlp/error_trees.h"
#include "surrogate/mlp/network.h"

namespace fluxloop::mlp {

/// Stores a trained model in the form that this module loads, with all that its estimate needs.
void save(const hdf5::Object& group, const Encoding& encoding, const Network& network,
          const HeldOutErrors& tables, const ErrorTrees& trees, const Study& study,
          const std::vector<std::size_t>& known_cases);

}  // namespace fluxloop::mlp
