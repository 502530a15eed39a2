#include <mutex>

#include "cl_kernels/math/matching.h"
#include "host_tasks/features.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

// A block of `b` is two vectors wide, and stays in the L1 cache while a batch of `a` is compared with it.
constexpr int match_block = 2 * lanes;
constexpr int match_rows = lanes == 16 ? 8 : 4;
constexpr int match_batch = 48;

struct MatchBlock {
  float values[descriptor_length][match_block];
  float lengths[match_block];
};

/// The two nearest neighbours in each lane, which covers its own share of the other image's descriptors.
struct LaneNeighbours {
  real nearest = splat(NO_DISTANCE), second = nearest;
  whole index{};
};

struct MatchRow {
  float values[descriptor_length];
  float length;
  LaneNeighbours found;
};

void compare_block(MatchRow* rows, const MatchBlock& block, int first, float* nearest_back) {
  real products[match_rows][2] = {};
  for (int k = 0; k < descriptor_length; ++k) {
    const real low = load(block.values[k]), high = load(block.values[k] + lanes);
    UNROLL for (int i = 0; i < match_rows; ++i) {
      products[i][0] += rows[i].values[k] * low;
      products[i][1] += rows[i].values[k] * high;
    }
  }
  UNROLL for (int half = 0; half < 2; ++half) {
    real min_distance = load(nearest_back + first + half * lanes);
    UNROLL for (int i = 0; i < match_rows; ++i) {
      const real distance = (rows[i].length + load(block.lengths + half * lanes)) - 2.0f * products[i][half];
      LaneNeighbours& found = rows[i].found;
      found.index = distance < found.nearest ? lane_indices(first + half * lanes) : found.index;
      found.second = fmin(found.second, fmax(found.nearest, distance));
      found.nearest = fmin(found.nearest, distance);
      min_distance = fmin(min_distance, distance);
    }
    store(nearest_back + first + half * lanes, min_distance);
  }
}

}  // namespace

template <>
void match_descriptors<this_isa>(HostContext& host, ListView<const Descriptor> a,
                                 ListView<const Descriptor> b, float ratio2, ListView<Match> matches) {
  matches.resize(0);
  if (a.empty() || b.empty()) return;
  const auto blocks = host.scratch<MatchBlock>(pieces(b.size(), match_block));
  const auto found = host.scratch<Neighbours>(a.size());
  parallel_for(static_cast<int>(blocks.size()) * match_block, 16 * match_block, [&](int begin, int end) {
    for (int j = begin; j < end; ++j) {
      const Descriptor& descriptor = b[min(j, b.size() - 1)];
      MatchBlock& block = blocks[j / match_block];
      for (int k = 0; k < descriptor_length; ++k) block.values[k][j % match_block] = descriptor.bins[k];
      block.lengths[j % match_block] = j < b.size() ? squared_length(&descriptor) : NO_DISTANCE;
    }
  });

  std::vector<float> nearest_back(blocks.size() * match_block, NO_DISTANCE);
  std::mutex mutex;
  parallel_for(a.size(), match_batch, [&](int begin, int end) {
    std::vector<float> own_back(nearest_back.size(), NO_DISTANCE);
    for (int top = begin; top < end; top += match_batch) {
      MatchRow rows[match_batch];
      for (int i = 0; i < match_batch; ++i) {
        const Descriptor& descriptor = a[min(top + i, end - 1)];
        std::copy_n(descriptor.bins, descriptor_length, rows[i].values);
        rows[i].length = squared_length(&descriptor);
      }
      for (int block = 0; block < std::ssize(blocks); ++block) {
        for (int i = 0; i < min(match_batch, end - top); i += match_rows)
          compare_block(rows + i, blocks[block], block * match_block, own_back.data());
      }
      for (int i = 0; i < min(match_batch, end - top); ++i) {
        const auto& [nearest, second, index] = rows[i].found;
        found[top + i] = no_neighbours();
        for (int lane = 0; lane < lanes; ++lane)
          found[top + i] = nearest_of_both(found[top + i], {nearest[lane], second[lane], index[lane]});
      }
    }
    const std::lock_guard lock(mutex);
    for (std::size_t j = 0; j < own_back.size(); ++j) nearest_back[j] = fmin(nearest_back[j], own_back[j]);
  });

  for (int i = 0; i < a.size(); ++i) {
    if (is_distinct(found[i], ratio2) != 0)
      matches.push_back(match_of(i, found[i], nearest_back[found[i].index]));
  }
}

}  // namespace marey::host
