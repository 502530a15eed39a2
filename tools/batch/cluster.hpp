#pragma once

#include "tools/batch/item.hpp"

namespace marey {

/// Has the workers of a Dask scheduler do the items, through python/marey/_cluster.py. `finish` is handed
/// each with its outcome, once.
void run_on_cluster(const std::string& scheduler, const std::vector<BatchItem>& items,
                    const JobListener& listener, const std::function<void(const BatchItem&)>& finish);

}  // namespace marey
