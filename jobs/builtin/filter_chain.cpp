#include "jobs/builtin/filter_chain.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "engine/limits.hpp"
#include "io/files.hpp"
#include "io/text.hpp"

namespace marey::jobs {
namespace {

/// The image itself, unless it is deep.
template <class Pixel>
auto in_bytes(Graph& graph, const Value<Image<Pixel>>& image) {
  if constexpr (is_float_pixel<Pixel>) {
    return graph.add(RoundToLevels<Pixel>{}, image);
  } else {
    return image;
  }
}

template <class Pixel>
struct AnyEqualise : Equalise<Pixel> {};
template <FloatPixel Pixel>
struct AnyEqualise<Pixel> : EqualiseFloats<Pixel> {};

/// One step as it was typed, and the chain that it joins.
class Step {
 public:
  Step(Graph& graph, Chain& chain, std::vector<std::string> arguments)
      : graph_(graph), chain_(chain), arguments_(std::move(arguments)) {}

  void grey() {
    if (const auto* colour = std::get_if<Value<ColourImage>>(&chain_.image))
      chain_.image = graph_.add(ToGrey{}, *colour);
    if (const auto* colour = std::get_if<Value<Image<FloatBgr>>>(&chain_.image))
      chain_.image = graph_.add(FloatsToGrey{}, *colour);
  }

  void threshold() {
    const auto level = static_cast<int>(number(0, Threshold().level, 0, 255));
    chain_.image =
        std::visit([&](const auto& image) { return AnyImage(in_bytes(graph_, image)); }, chain_.image);
    grey();
    chain_.image = graph_.add(Threshold{level}, std::get<Value<GreyImage>>(chain_.image));
  }

  void resize() {
    const Size from = size_of(chain_.image);
    Size size{};
    const std::string& argument = arguments_.empty() ? throw UsageError("it lacks the size") : arguments_[0];
    if (const std::size_t times = argument.find('x'); times != std::string::npos) {
      const auto side = [](const std::string& word) {
        return static_cast<int>(parse(word, 1, max_image_side));
      };
      size = {side(argument.substr(0, times)), side(argument.substr(times + 1))};
    } else {
      const double factor =
          parse(argument, 1e-4, static_cast<double>(max_image_side) / std::max(from.width, from.height));
      const auto side = [&](int pixels) {
        return std::max(static_cast<int>(std::lround(factor * pixels)), 1);
      };
      size = {side(from.width), side(from.height)};
    }
    add<Resize>(size);
    if (!chain_.camera) return;
    Camera& camera = *chain_.camera;
    const float across = static_cast<float>(size.width) / static_cast<float>(from.width);
    const float down = static_cast<float>(size.height) / static_cast<float>(from.height);
    camera.fx *= across;
    camera.skew *= across;
    camera.cx = (camera.cx + 0.5F) * across - 0.5F;
    camera.fy *= down;
    camera.cy = (camera.cy + 0.5F) * down - 0.5F;
    camera.width = size.width;
    camera.height = size.height;
  }

  void undistort() {
    const bool by_table = choice(0, {"formula", "table"}) == 1;
    if (!chain_.camera) throw UsageError("it needs the camera's calibration, from --rig");
    const Size size = size_of(chain_.image);
    if (by_table) {
      const auto table = undistortion_table(*chain_.camera);
      add_with<Remap>(graph_.constant<Image<SourcePoint>>("table", size,
                                                          ImageView<const SourcePoint>{table.data(), size}));
    } else {
      add_with<Undistort>(graph_.constant<Record<Camera>>("camera", {}, *chain_.camera));
    }
  }

  void gaussian() {
    const GaussianBlur<uchar> usual;
    add<GaussianBlur>(number(0, usual.sigma_px, 0.1, decltype(usual)::max_sigma_px));
  }

  void sobel() {
    const auto part = static_cast<GradientPart>(choice(0, {"length", "x", "y"}));
    grey();
    if (const auto* deep = std::get_if<Value<Image<float>>>(&chain_.image)) {
      chain_.image = graph_.add(SobelFloats{part}, *deep);
      if (chain_.meaning == LevelMeaning::values) chain_.meaning = LevelMeaning::differences;
      return;
    }
    chain_.image =
        graph_.add(ShowGradient{part}, graph_.add(Sobel{}, std::get<Value<GreyImage>>(chain_.image)));
  }

  void bilateral() {
    const Bilateral<uchar> usual;
    add<Bilateral>(number(0, usual.sigma_px, 0.1, decltype(usual)::max_sigma_px),
                   number(1, usual.sigma_levels, 0.1, 1000));
  }

  void diffusion() {
    const Diffuse<uchar> usual;
    add<Diffuse>(static_cast<int>(number(0, usual.steps, 1, decltype(usual)::max_steps)),
                 number(1, usual.edge_levels, 0.1, 1000));
  }

  void equalise() {
    add_with<AnyEqualise>(add_histogram(graph_, chain_.image));
    chain_.meaning = LevelMeaning::full_range;
  }

 private:
  template <template <class> class Operation, class... Settings>
  void add(Settings... settings) {
    chain_.image = std::visit(
        [&]<class Pixel>(const Value<Image<Pixel>>& image) {
          return AnyImage(graph_.add(Operation<Pixel>{settings...}, image));
        },
        chain_.image);
  }

  template <template <class> class Operation, class Kind>
  void add_with(const Value<Kind>& other) {
    chain_.image = std::visit(
        [&]<class Pixel>(const Value<Image<Pixel>>& image) {
          return AnyImage(graph_.add(Operation<Pixel>{}, image, other));
        },
        chain_.image);
  }

  static double parse(const std::string& word, double least, double most) {
    const double value = io::parse_number(word, true).value_or(NAN);
    if (value >= least && value <= most) return value;
    throw UsageError(fmt::format("'{}' must be a number from {:g} to {:g}", word, least, most));
  }

  [[nodiscard]] float number(std::size_t place, double usual, double least, double most) const {
    return static_cast<float>(place < arguments_.size() ? parse(arguments_[place], least, most) : usual);
  }

  /// The first is the usual one.
  [[nodiscard]] std::ptrdiff_t choice(std::size_t place, const std::vector<std::string>& choices) const {
    if (place >= arguments_.size()) return 0;
    const auto chosen = std::ranges::find(choices, arguments_[place]);
    if (chosen != choices.end()) return chosen - choices.begin();
    throw UsageError(fmt::format("'{}' must be one of {}", arguments_[place], fmt::join(choices, ", ")));
  }

  Graph& graph_;
  Chain& chain_;
  std::vector<std::string> arguments_;
};

struct StepKind {
  std::string_view form;  ///< Its name, and a colon before each argument.
  void (Step::*add)();

  [[nodiscard]] std::string_view name() const { return form.substr(0, form.find(':')); }
};

constexpr std::array<StepKind, 9> step_kinds{{{"grey", &Step::grey},
                                              {"threshold:LEVEL", &Step::threshold},
                                              {"resize:FACTOR|WxH", &Step::resize},
                                              {"undistort:formula|table", &Step::undistort},
                                              {"gaussian:SIGMA", &Step::gaussian},
                                              {"sobel:length|x|y", &Step::sobel},
                                              {"bilateral:SIGMA:LEVELS", &Step::bilateral},
                                              {"diffusion:STEPS:LEVELS", &Step::diffusion},
                                              {"equalise", &Step::equalise}}};

}  // namespace

std::string describe_steps() {
  std::vector<std::string_view> forms;
  for (const StepKind& kind : step_kinds) forms.push_back(kind.form);
  return fmt::format("{}", fmt::join(forms, ", "));
}

void add_step(Graph& graph, Chain& chain, const std::string& step) {
  std::vector<std::string> words = io::split_cells(io::lower_case(step), ':');
  const std::string name = words.at(0) == "gray" ? "grey" : words[0] == "equalize" ? "equalise" : words[0];
  words.erase(words.begin());
  const auto* kind = std::ranges::find(step_kinds, name, &StepKind::name);
  if (name == "histogram")
    throw UsageError("a histogram is no image; ask for the result's with --histogram F.csv");
  if (kind == step_kinds.end())
    throw UsageError(fmt::format("'{}' is not among the steps: {}", step, describe_steps()));
  try {
    if (std::ssize(words) > std::ranges::count(kind->form, ':'))
      throw UsageError("it has too many arguments");
    (Step(graph, chain, words).*kind->add)();
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("step '{}': {}; its form is {}", step, error.what(), kind->form));
  }
}

Value<Array<int>> add_histogram(Graph& graph, const AnyImage& image) {
  const auto count = [&]<class Pixel>(const Value<Image<Pixel>>& bytes) {
    return graph.add(CountLevels<Pixel>{}, bytes);
  };
  return std::visit([&](const auto& value) { return count(in_bytes(graph, value)); }, image);
}

}  // namespace marey::jobs
