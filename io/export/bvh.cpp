#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/body/ground.hpp"
#include "engine/body/segments.hpp"
#include "io/export/fixed_rate_output.hpp"

namespace marey::io {
namespace {

/// A joint of the file. It lies at the reported joint of its name, if there is one.
struct Node {
  std::string name;
  int depth;
  int segment;  ///< It turns with this one.
  std::string_view order = "ZXY";
  Vec3 tip{};        ///< A leaf's end site, over the stature.
  float raised = 0;  ///< From standing to the T-pose, about the forward axis.
  bool slides = false;
  int origin = segment;  ///< Else it lies at the origin of this segment.
};

/// Depth first, as in the file. The T-pose faces along z with its left along x. An order of rotations has
/// in its middle the axis about which a quarter turn is least likely.
std::vector<Node> make_nodes() {
  // Readers differ on whether position channels replace an offset or add to it, so joints that slide
  // have none. That is why the neck hangs from a joint at its place of rest.
  std::vector<Node> nodes{
      {.name = "pelvis", .depth = 0, .segment = body::pelvis_segment, .order = "YXZ", .slides = true},
      {"chest", 1, body::chest_segment},
      {.name = "upper_chest",
       .depth = 2,
       .segment = body::chest_segment,
       .origin = body::segment_of(body::left_side, body::at_clavicle)},
      {.name = "neck", .depth = 3, .segment = body::chest_segment, .tip = {0, 0.03F, 0}, .slides = true},
      {"head", 3, body::head_segment},
      {.name = "head_top", .depth = 4, .segment = body::head_segment, .tip = {0, 0.01F, 0}}};
  for (const body::Segment side : {body::left_side, body::right_side}) {
    const std::string prefix = side == body::left_side ? "left_" : "right_";
    const float sign = side == body::left_side ? 1 : -1;
    const float raised = sign * half_turn / 2;
    nodes.push_back({prefix + "clavicle", 3, body::segment_of(side, body::at_clavicle)});
    nodes.push_back({prefix + "shoulder", 4, body::segment_of(side, body::at_shoulder), "ZXY", {}, raised});
    nodes.push_back({prefix + "elbow", 5, body::segment_of(side, body::at_elbow), "ZXY", {}, raised});
    nodes.push_back(
        {prefix + "wrist", 6, body::segment_of(side, body::at_elbow), "ZXY", {sign * 0.09F, 0, 0}, raised});
  }
  for (const body::Segment side : {body::left_side, body::right_side}) {
    const std::string prefix = side == body::left_side ? "left_" : "right_";
    nodes.push_back({prefix + "hip", 1, body::segment_of(side, body::at_hip), "XYZ"});
    nodes.push_back({prefix + "knee", 2, body::segment_of(side, body::at_knee), "XYZ"});
    nodes.push_back({prefix + "ankle", 3, body::segment_of(side, body::at_ankle), "XYZ"});
    nodes.push_back({prefix + "toe", 4, body::segment_of(side, body::at_ankle), "XYZ", {0, 0, 0.017F}});
    nodes.push_back({prefix + "heel", 4, body::segment_of(side, body::at_ankle), "XYZ", {0, -0.015F, 0}});
  }
  return nodes;
}

class BvhOutput final : public FixedRateOutput {
 public:
  BvhOutput(const Path& path, const body::Body& body, double frame_rate)
      : FixedRateOutput(path, frame_rate), body_(body) {}

  void begin(const body::Ground& ground) override { file_from_rig_ = body::y_up_from_rig(ground); }

 private:
  void write_slot(const body::PoseRow& row) override {
    const std::optional<BodyState>& state = row.state;
    if (state) line_ = motion_line(*state);
    if (state && hierarchy_.empty()) start(*state);
    if (!hierarchy_.empty()) append(line_);
  }

  std::string finish() override {
    if (hierarchy_.empty()) {
      const BodyState nobody = body_.standing(1.7F);
      file_from_rig_ = body::y_up_from_rig({});
      line_ = motion_line(nobody);
      start(nobody);
    }
    return header();
  }

  /// The header needs the shape, so it and a leading gap wait for the first pose.
  void start(const BodyState& state) {
    hierarchy_ = hierarchy(state);
    append(header());
    for (std::int64_t slot = 0; slot < slots_written(); ++slot) append(line_);
  }

  [[nodiscard]] std::string header() const {
    return fmt::format("HIERARCHY\n{}MOTION\nFrames: {:<10}\nFrame Time: {:.9f}\n", hierarchy_,
                       slots_written(), 1 / frame_rate());
  }

  /// Parent from node, for each node.
  [[nodiscard]] std::vector<Rigid> local_motions(const BodyState& state) const {
    const Quaternion body_from_t_pose{0.5F, {0.5F, 0.5F, 0.5F}};
    const body::SegmentFrames frames = body::segment_frames(body_, state);
    const body::ExportedPoints joints = body_.exported_points(state);
    const Quaternion rig_from_file = inverse(file_from_rig_.turn);
    std::vector<Rigid> ancestors{{rig_from_file, rotated(rig_from_file, -1 * file_from_rig_.shift)}};
    std::vector<Rigid> motions;
    for (const Node& node : nodes_) {
      const auto reported = std::ranges::find(body::exported_names, node.name);
      const Rigid own{frames[node.segment].turn * turn_by({-node.raised, 0, 0}) * body_from_t_pose,
                      reported != body::exported_names.end() ? joints[reported - body::exported_names.begin()]
                                                             : frames[node.origin].shift};
      ancestors.resize(node.depth + 1);
      const Quaternion back = inverse(ancestors.back().turn);
      motions.push_back({back * own.turn, rotated(back, own.shift - ancestors.back().shift)});
      ancestors.push_back(own);
    }
    return motions;
  }

  [[nodiscard]] std::string hierarchy(const BodyState& state) const {
    const std::vector<Rigid> motions = local_motions(state);
    std::string text;
    const auto line = [&](int depth, const std::string& words) {
      text += std::string(depth, '\t') + words + '\n';
    };
    const auto open = [&](int depth, const std::string& title, Vec3 offset) {
      line(depth, title);
      line(depth, "{");
      line(depth + 1, fmt::format("OFFSET {:.5f} {:.5f} {:.5f}", offset.x, offset.y, offset.z));
    };
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const Node& node = nodes_[i];
      open(node.depth, (i == 0 ? "ROOT " : "JOINT ") + node.name, node.slides ? Vec3{} : motions[i].shift);
      line(node.depth + 1,
           fmt::format("CHANNELS {} {}rotation", node.slides ? "6 Xposition Yposition Zposition" : "3",
                       fmt::join(node.order, "rotation ")));
      const int next_depth = i + 1 < nodes_.size() ? nodes_[i + 1].depth : 0;
      if (next_depth > node.depth) continue;
      open(node.depth + 1, "End Site", state.values[stature_value] * node.tip);
      for (int depth = node.depth + 1; depth >= next_depth; --depth) line(depth, "}");
    }
    return text;
  }

  std::string motion_line(const BodyState& state) {
    const std::vector<Rigid> motions = local_motions(state);
    std::string line;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const auto [x, y, z] = motions[i].shift;
      if (nodes_[i].slides) line += fmt::format("{:.5f} {:.5f} {:.5f} ", x, y, z);
      angles_[i] = euler_angles_after(angles_[i], motions[i].turn, nodes_[i].order);
      for (int axis = 0; axis < 3; ++axis) line += fmt::format("{:.3f} ", angles_[i][axis] / degree);
    }
    line.back() = '\n';
    return line;
  }

  body::Body body_;
  Rigid file_from_rig_ = body::y_up_from_rig({});
  std::vector<Node> nodes_ = make_nodes();
  std::vector<Vec3> angles_{nodes_.size()};  ///< Euler angles of the latest pose.
  std::string hierarchy_;
  std::string line_;  ///< Of the latest pose, which gaps repeat.
};

}  // namespace

std::unique_ptr<MotionOutput> open_bvh(const Path& path, const body::Body& body, double frame_rate) {
  return std::make_unique<BvhOutput>(path, body, frame_rate);
}

}  // namespace marey::io
