#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "engine/biomechanics/marker_set.hpp"
#include "engine/body/ground.hpp"
#include "engine/geometry/rotations.hpp"
#include "io/export/fixed_rate_output.hpp"

namespace marey::io {
namespace {

static_assert(std::endian::native == std::endian::little, "the files declare Intel's byte order");

constexpr int block_bytes = 512;
constexpr int parameter_blocks = 4;
constexpr int first_data_block = 2 + parameter_blocks;  // Blocks count from 1, and the header is the first.
constexpr int point_count = biomechanics::marker_names.size();
constexpr int point_bytes = 4 * sizeof(float);
constexpr std::int64_t max_in_word = 0xffff;

/// Its sign says that points are floats. Converters to 16-bit integers take its size as their step.
constexpr float point_scale = -1;

template <class Number>
std::string bytes_of(std::initializer_list<Number> numbers) {
  return {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(Number)};
}
std::string byte(std::int64_t value) { return {static_cast<char>(value)}; }
std::string word(std::int64_t value) { return bytes_of({static_cast<std::uint16_t>(value)}); }
std::string real(double value) { return bytes_of({static_cast<float>(value)}); }
std::string invalid_point() { return bytes_of({0.0F, 0.0F, 0.0F, -1.0F}); }

class ParameterSection {
 public:
  /// The parameters that follow belong to it.
  void group(const std::string& name) { record(-++group_, name, ""); }

  void add_word(const std::string& name, std::int64_t value) { add(name, 2, {}, word(value)); }
  void add_real(const std::string& name, double value) { add(name, 4, {}, real(value)); }
  void add_long(const std::string& name, std::int64_t value) {
    add(name, 2, {2}, word(value) + word(value >> 16));
  }
  void add_text(const std::string& name, const std::string& text) { add(name, -1, {std::ssize(text)}, text); }

  void add_point_texts(const std::string& name, const decltype(biomechanics::marker_names)& texts) {
    constexpr int width = 16;
    add(name, -1, {width, point_count}, fmt::format("{:{}}", fmt::join(texts, ""), width));
  }

  /// The zeros that fill the last block also end the list.
  [[nodiscard]] std::string blocks() const {
    constexpr int intel = 84;
    std::string bytes = byte(1) + byte(0x50) + byte(parameter_blocks) + byte(intel) + records_;
    bytes.resize(parameter_blocks * block_bytes);
    return bytes;
  }

 private:
  void add(const std::string& name, int type, const std::vector<std::int64_t>& sizes,
           const std::string& data) {
    std::string content = byte(type) + byte(std::ssize(sizes));
    for (const std::int64_t size : sizes) content += byte(size);
    record(group_, name, content + data);
  }

  void record(int id, const std::string& name, const std::string& content) {
    const std::string rest = content + byte(0);  // No description.
    records_ += byte(std::ssize(name)) + byte(id) + name + word(2 + std::ssize(rest)) + rest;
  }

  int group_ = 0;
  std::string records_;
};

class C3dOutput final : public FixedRateOutput {
 public:
  C3dOutput(const Path& path, const body::Body& body, const ExportOptions& options)
      : FixedRateOutput(path, options.frame_rate), body_(body), fills_gaps_(options.fills_gaps) {
    append(header() + parameters());
  }

  void begin(const body::Ground& ground) override { file_from_rig_ = body::z_up_from_rig(ground); }

 private:
  /// A point's fourth number is its residual: negative for an invalid one, and 0 for one that is computed or
  /// interpolated. Where gaps are filled, 1 tells the tracked ones from those.
  void write_slot(const body::PoseRow& row) override {
    const std::optional<BodyState>& state = row.state;
    const float residual = fills_gaps_ && !row.is_filled ? 1 : 0;
    for (const Vec3& joint :
         state ? biomechanics::marker_positions(body_, *state) : biomechanics::MarkerPositions{}) {
      const Vec3 mm = 1000 * moved_by(file_from_rig_, joint);
      append(state ? bytes_of({mm.x, mm.y, mm.z, residual}) : invalid_point());
    }
  }

  std::string finish() override {
    // Some readers go on to the end of a long file, and would take zeros for points at the origin.
    for (auto size = slots_written() * point_count * point_bytes; size % block_bytes != 0;
         size += point_bytes)
      append(invalid_point());
    return header() + parameters();
  }

  [[nodiscard]] std::int64_t last_number() const { return first_frame() + slots_written(); }
  [[nodiscard]] std::int64_t short_count() const { return std::min(slots_written(), max_in_word); }

  /// A range that does not fit counts from 1 here, and only the TRIAL group has the true one.
  [[nodiscard]] std::string header() const {
    const std::string range = last_number() <= max_in_word ? word(first_frame() + 1) + word(last_number())
                                                           : word(1) + word(short_count());
    const std::string none = word(0);  // Analog samples, twice, and the longest gap that was interpolated.
    std::string bytes = byte(2) + byte(0x50) + word(point_count) + none + range + none + real(point_scale) +
                        word(first_data_block) + none + real(frame_rate());
    bytes.resize(block_bytes);
    return bytes;
  }

  [[nodiscard]] std::string parameters() const {
    ParameterSection section;
    section.group("POINT");
    section.add_word("USED", point_count);
    section.add_word("FRAMES", short_count());
    section.add_real("LONG_FRAMES", static_cast<double>(slots_written()));
    section.add_word("DATA_START", first_data_block);
    section.add_real("SCALE", point_scale);
    section.add_real("RATE", frame_rate());
    section.add_text("UNITS", "mm");
    section.add_text("X_SCREEN", "+X");
    section.add_text("Y_SCREEN", "+Z");
    section.add_point_texts("LABELS", biomechanics::marker_names);
    section.add_point_texts("DESCRIPTIONS", biomechanics::marker_names);
    section.group("ANALOG");
    section.add_word("USED", 0);
    section.add_real("RATE", 0);
    section.add_real("GEN_SCALE", 1);
    section.group("FORCE_PLATFORM");
    section.add_word("USED", 0);
    section.group("TRIAL");
    section.add_long("ACTUAL_START_FIELD", first_frame() + 1);
    section.add_long("ACTUAL_END_FIELD", last_number());
    section.add_real("CAMERA_RATE", frame_rate());
    return section.blocks();
  }

  body::Body body_;
  bool fills_gaps_;
  Rigid file_from_rig_ = body::z_up_from_rig({});
};

}  // namespace

std::unique_ptr<MotionOutput> open_c3d(const Path& path, const body::Body& body,
                                       const ExportOptions& options) {
  return std::make_unique<C3dOutput>(path, body, options);
}

}  // namespace marey::io
