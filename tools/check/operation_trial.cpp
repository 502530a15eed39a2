#include "tools/check/operation_trial.hpp"

#include <fmt/format.h>

#include "engine/ops/corner_response.hpp"
#include "engine/ops/join_bytes.hpp"
#include "engine/ops/yuv.hpp"
#include "marey/filters.hpp"
#include "scheduler/opencl/opencl_device.hpp"
#include "tools/tune/samples.hpp"

namespace marey::tools {
namespace {

/// Keeps the warnings that name the device. What a job says of the samples is of no interest.
class TrialListener final : public jobs::JobListener {
 public:
  TrialListener(jobs::JobListener& user, std::string device, std::vector<std::string>& problems)
      : user_(user), device_(std::move(device)), problems_(problems) {}

  void warn(const std::string& text) override {
    if (text.find(device_) != std::string::npos) add_problem(text);
  }
  [[nodiscard]] bool wants_stop() const override { return user_.wants_stop(); }

  void add_problem(const std::string& text) {
    const std::lock_guard lock(mutex_);
    if (std::ranges::count(problems_, text) > 0) return;
    problems_.push_back(text);
    user_.warn(text);
  }

 private:
  jobs::JobListener& user_;
  std::string device_;
  std::mutex mutex_;
  std::vector<std::string>& problems_;
};

/// Those that only the viewer and programs use.
void run_operations_without_a_job(const std::string& device, TrialListener& listener) {
  const Engine engine({.devices = {device},
                       .placement = Placement::device,
                       .warn = [&](const std::string& text) { listener.warn(text); }});
  constexpr Size size{320, 240};
  Graph graph;
  const auto grey = graph.input<GreyImage>("grey", size);
  const auto floats = graph.input<Image<float>>("floats", size);
  const auto shear =
      graph.constant<Record<Homography>>("shear", {}, Homography{{1, 0.1F, 2, 0, 1, 3, 0, 0, 1}});
  const auto grey_pixels = engine.allocate<GreyImage>(size);
  const auto float_pixels = engine.allocate<Image<float>>(size);
  GreyImage::draw_pattern(grey_pixels.view(), 0);
  Image<float>::draw_pattern(float_pixels.view(), 0);
  engine
      .compile(graph, {graph.add(ops::CornerResponse{}, grey), graph.add(Warp<float>{}, floats, shear),
                       graph.add(ops::YuvToColour{}, graph.add(ops::ToYuv<std::uint8_t>{}, grey)),
                       ops::add_image_set(graph, {grey, grey})})
      .submit(grey_pixels, float_pixels)
      .wait();
}

}  // namespace

OperationTrial try_every_operation(const DeviceInfo& device, jobs::JobListener& listener) {
  OperationTrial trial;
  TrialListener quiet(listener, device.name, trial.problems);
  const std::string index = std::to_string(device.index);

  // Engines share the open device, and so its verdicts. After a failure it is opened anew.
  std::shared_ptr<detail::OpenClDevice> open;
  const auto attempt = [&](const std::string& name, const std::function<void()>& work) {
    try {
      if (const auto now = detail::OpenClDevice::open(device, {}); now != open)
        (open = now)->verdicts().start_afresh();
      work();
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& error) {
      quiet.add_problem(fmt::format("{} failed: {}", name, error.what()));
    }
    if (!open) return;
    for (const auto& [kernels, history] : open->verdicts().histories()) trial.tasks[kernels] = history;
  };

  Samples samples(device.type == DeviceType::cpu);
  std::string job;
  for (jobs::JobRequest request : samples.requests_for_every_kernel()) {
    if (std::exchange(job, request.job) != request.job)
      listener.note(fmt::format("checking {} on {}", job, device.name));
    request.given["device"] = {index};
    request.given["placement"] = {"device"};
    attempt(job, [&] { request.run(quiet); });
  }
  attempt("a graph", [&] { run_operations_without_a_job(index, quiet); });
  return trial;
}

}  // namespace marey::tools
