#pragma once

#include "tools/batch/batch.hpp"
#include "tools/batch/item.hpp"

namespace marey::tools {

/// Each item with its folder and its options. An item that is among the `known` keeps its folder.
std::vector<BatchItem> plan_items(const jobs::JobRequest& request, const BatchOptions& options,
                                  const std::vector<BatchItem>& known);

}  // namespace marey::tools
