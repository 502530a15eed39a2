#include "scheduler/proof/trial.hpp"

#include <fmt/format.h>

#include <cmath>

#include "scheduler/opencl/device_probe.hpp"
#include "scheduler/proof/comparison.hpp"

namespace marey::detail {
namespace {

using Outcome = CheckResult::Outcome;

/// Outputs and scratch are filled with this word first, so that what a kernel leaves unwritten shows. It is
/// harmless as an index, a count or a float, should a later kernel read it.
constexpr std::uint32_t unwritten = 1;

/// Real frames may have so many times the declared share of outliers.
constexpr double real_data_margin = 3;

constexpr std::size_t max_few_bytes = 512;

bool is_unwritten(const std::byte* memory, std::size_t begin, std::size_t end) {
  const auto* words = reinterpret_cast<const std::uint32_t*>(memory);
  return std::all_of(words + (begin + 3) / 4, words + (end + 3) / 4,
                     [](std::uint32_t word) { return word == unwritten; });
}

void mark_block(std::byte* memory, std::size_t bytes) {
  std::fill_n(reinterpret_cast<std::uint32_t*>(memory), (bytes + 3) / 4, unwritten);
}

/// Agreements are declared for ordinary pictures, so real frames get a margin, mostly for numbers that are
/// only a little off. Where the tolerance is mere rounding, all of them may be.
bool agrees_with_margin(const ColumnDifference& column) {
  constexpr double max_rounding = 1e-4;
  const double allowed = real_data_margin * column.allowed_outliers();
  const double near_share = column.agreement.tolerance <= max_rounding ? 1
                            : column.agreement.share < 1               ? 0.01
                                                                       : 0.001;
  const double allowed_near = 1 + near_share * static_cast<double>(column.count);
  return !column.overflows_differ && static_cast<double>(column.far_outliers) <= allowed &&
         static_cast<double>(column.outliers) <= allowed + allowed_near;
}

/// Whether so much is so far off that no tipped decision explains it.
bool is_grossly_wrong(const ColumnDifference& column) {
  constexpr std::size_t min_outliers = 32;
  const double share =
      column.agreement.share < 1 ? std::clamp(10 * (1 - column.agreement.share), 0.1, 0.5) : 0.02;
  return column.far_outliers >= min_outliers &&
         static_cast<double>(column.far_outliers) > share * static_cast<double>(column.count);
}

std::string describe_difference(const std::vector<ColumnDifference>& columns) {
  std::size_t outliers = 0, count = 0;
  for (const ColumnDifference& column : columns) {
    outliers += column.outliers;
    count += column.count;
  }
  return fmt::format("{} of {} numbers differ from the host's", outliers, count);
}

}  // namespace

float test_pattern(int x, int y, Size size, int seed) {
  // Waves a third of the image long make blobs, and two faster ones give those holes and ragged rims.
  const float u = static_cast<float>(x + 3 * seed), v = static_cast<float>(y + 2 * seed);
  const float blobs =
      std::sin(19 * u / static_cast<float>(size.width)) * std::sin(17 * v / static_cast<float>(size.height));
  const float holes =
      std::sin(0.37F * u + 0.11F * v) * std::sin(0.29F * v - 0.07F * u) > 0.97F && 2 * x < size.width ? 1 : 0;
  const float level = 1.5F * blobs - 0.3F + 0.2F * std::sin(0.9F * u) * std::sin(1.1F * v) - 2 * holes;
  // As the graph of a minimum cut, the lower two thirds are costs, which cannot be negative.
  return std::clamp(level, 3 * y < size.height ? -1.0F : 0.0F, 1.0F);
}

Trial::Trial(const Machine& machine, const Work& work, const Storage& storage, Step::Call call,
             const Launches& launches, const cl::CommandQueue& queue, std::int64_t frame)
    : task_(work.graph.tasks[call.task]),
      launches_(launches),
      of_frame_(launches.by_slot[frame % storage.ring_size()]),
      device_(*machine.at(call.part.site).opencl),
      queue_(queue),
      threads_(machine.threads->size()),
      is_first_frame_(frame == 0) {
  for (const int index : task_.ports) {
    const ValueNode& value = work.graph.values[index];
    Port& port = ports_.emplace_back(Port{&value, storage.on_device(index, call.part.site, frame),
                                          make_block(value.bytes), 0, value.bytes});
    if (ports_.size() <= task_.input_count) {
      read(port, port.block.get());
      continue;
    }
    const Range pieces = call.part.pieces;
    if (pieces.begin > 0) port.begin = task_.split.first_byte(pieces.begin);
    if (pieces.end < task_.split.pieces) port.end = task_.split.first_byte(pieces.end);
  }
}

void Trial::read(const Port& port, std::byte* memory) const {
  if (port.begin == port.end) return;
  cl::Buffer buffer = port.buffer;
  // A caller's buffer may be closed to the host.
  if ((buffer.getInfo<CL_MEM_FLAGS>() & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) != 0) {
    buffer = device_.make_buffer(port.end);
    queue_.enqueueCopyBuffer(port.buffer, buffer, 0, 0, port.end);
  }
  queue_.enqueueReadBuffer(buffer, CL_TRUE, port.begin, port.end - port.begin, memory + port.begin);
}

std::vector<std::pair<cl::Buffer, std::size_t>> Trial::written_buffers() const {
  std::vector<std::pair<cl::Buffer, std::size_t>> buffers = launches_.scratch;
  for (const Port& port : outputs()) buffers.emplace_back(port.buffer, port.value->bytes);
  return buffers;
}

void Trial::mark_device_memory() const {
  for (const auto& [buffer, bytes] : written_buffers()) {
    const std::size_t words = std::min(bytes + 3, buffer.getInfo<CL_MEM_SIZE>()) / 4;
    if (words > 0) queue_.enqueueFillBuffer(buffer, unwritten, 0, 4 * words);
  }
}

void Trial::bind_ports() const {
  for (const Launches::Launch& launch : of_frame_) {
    for (const auto& [argument, port] : launch.ports)
      cl::Kernel(launch.kernel).setArg(argument, ports_[port].buffer);
  }
}

void Trial::enqueue(const Launches::Launch& launch) const {
  queue_.enqueueNDRangeKernel(launch.kernel, launch.offset, launch.global, launch.local);
}

/// Returns false if the body refuses these inputs, which is no fault of the device.
bool Trial::run_on_host() const try {
  for (const Port& port : outputs()) mark_block(port.block.get(), port.value->bytes);
  std::vector<std::byte*> memory;
  for (const Port& port : ports_) memory.push_back(port.block.get());
  Scratch scratch;
  HostContext context(scratch, {0, task_.split.pieces});
  // The engine's own threads may all be waiting for this very frame.
  HostThreads(threads_).execute([&] { task_.on_host(context, memory.data()); });
  return true;
} catch (const std::exception&) {
  return false;
}

/// A blank frame, an empty list or the state before the first frame leaves most of a kernel untried. Records
/// say nothing either way.
bool Trial::inputs_have_content() const {
  constexpr std::size_t max_placeholder_bytes = 4;
  bool some_are_blank = false, some_have_content = false;
  for (const Port& port : std::span(ports_).first(task_.input_count)) {
    if (!port.value->numbers) continue;
    const Numbers numbers = port.value->numbers(port.block.get());
    if (numbers.form == Numbers::Form::record) continue;
    const bool is_list = numbers.form == Numbers::Form::list, is_blank = !has_content(numbers);
    if (is_blank && (is_list || (is_first_frame_ && port.value->origin == Origin::state))) return false;
    if (port.value->origin == Origin::constant || port.value->bytes <= max_placeholder_bytes) continue;
    (is_blank ? some_are_blank : some_have_content) = true;
  }
  return some_have_content || !some_are_blank;
}

/// So does an image or a list that comes out so blank that a kernel which writes one number throughout would
/// agree. Scores and sums may lie close together on any data.
bool Trial::outputs_have_content() const {
  Agreement loosest = Agreement::exact();
  for (const Agreement agreement : task_.agreements)
    loosest = {std::max(loosest.tolerance, agreement.tolerance), std::min(loosest.share, agreement.share)};
  loosest.share = 1 - (real_data_margin + 1) * (1 - loosest.share);
  loosest.tolerance *= far_tolerances;

  bool some_are_blank = false;
  for (const Port& port : outputs()) {
    const Numbers numbers = port.value->numbers(port.block.get());
    if (!port.value->draw_pattern && numbers.form != Numbers::Form::list) continue;
    if (has_content(numbers, loosest)) return true;
    some_are_blank = true;
  }
  return !some_are_blank;
}

/// A kernel that the driver skips may make no difference to this frame, and all the difference to a later
/// one. So the task runs again, and each kernel must be seen to write something.
KernelSet Trial::find_idle_kernels() const {
  if (launches_.kernels.size() == 1) return {};
  Fingerprinter fingerprinter(device_);
  const auto fingerprints = [&, buffers = written_buffers()] {
    std::vector<std::uint32_t> all;
    for (const auto& [buffer, bytes] : buffers) all.push_back(fingerprinter.of(queue_, buffer, bytes));
    return all;
  };

  mark_device_memory();
  KernelSet idle = launches_.kernels;
  std::optional<std::vector<std::uint32_t>> latest;
  for (const Launches::Launch& launch : of_frame_) {
    if (!idle.contains(*launch.id)) {
      enqueue(launch);
      latest.reset();
      continue;
    }
    const std::vector<std::uint32_t> before = latest ? *latest : fingerprints();
    enqueue(launch);
    latest = fingerprints();
    if (*latest != before || launch.takes_image) idle.erase(*launch.id);
  }
  queue_.finish();
  return idle;
}

void Trial::judge(CheckResult& result) const {
  std::vector<Block> found;
  std::vector<Numbers> ours, theirs;
  bool wrote_nothing = true;
  for (const Port& port : outputs()) {
    std::byte* memory = found.emplace_back(make_block(port.value->bytes)).get();
    mark_block(memory, port.value->bytes);
    read(port, memory);
    wrote_nothing = wrote_nothing && is_unwritten(memory, port.begin, port.end);
    std::copy_n(port.block.get(), port.begin, memory);
    std::copy(port.block.get() + port.end, port.block.get() + port.value->bytes, memory + port.end);
    ours.push_back(port.value->numbers(port.block.get()));
    theirs.push_back(port.value->numbers(memory));
  }

  const std::vector<ColumnDifference> columns = compare_outputs(ours, theirs, task_.agreements);
  result.has_few_numbers =
      std::ranges::all_of(outputs(), [](const Port& port) { return port.value->bytes <= max_few_bytes; });
  const bool has_content = inputs_have_content() && outputs_have_content();
  const bool agrees = std::ranges::all_of(columns, agrees_with_margin);
  if (has_content && !wrote_nothing && !(agrees && device_.verdicts().are_proven(launches_.kernels)))
    result.idle = find_idle_kernels();
  if (agrees) {
    result.outcome = has_content && !wrote_nothing ? Outcome::passed : Outcome::blank;
    return;
  }

  result.is_certain = wrote_nothing || !result.idle.empty();
  const bool is_gross = has_content && std::ranges::any_of(columns, is_grossly_wrong);
  result.outcome = result.is_certain || is_gross ? Outcome::failed : Outcome::doubt;
  result.difference = wrote_nothing ? "it writes nothing" : describe_difference(columns);
  if (!result.idle.empty())
    result.difference += fmt::format(", and the kernel {} writes nothing", result.idle.begin()->name);
  for (const Port& port : ports_)
    result.data += digest({reinterpret_cast<const char*>(port.block.get()), port.value->bytes});
}

CheckResult Trial::run(const std::function<void()>& launch) {
  mark_device_memory();
  queue_.finish();
  CheckResult result;
  const double begin_us = trace_clock_us();
  launch();
  queue_.finish();
  result.device_us = trace_clock_us() - begin_us;
  if (!run_on_host()) return result;
  result.host_us = trace_clock_us() - begin_us - result.device_us;
  judge(result);
  result.total_us = trace_clock_us() - begin_us;
  return result;
}

void Trial::overwrite_outputs() const {
  for (const Port& port : outputs()) {
    if (port.begin < port.end)
      queue_.enqueueWriteBuffer(port.buffer, CL_TRUE, port.begin, port.end - port.begin,
                                port.block.get() + port.begin);
  }
  queue_.finish();
}

CheckResult Trial::run_on_pattern(int seed) {
  const std::vector<Port> real = ports_;
  for (std::size_t index = 0; index < ports_.size(); ++index) {
    Port& port = ports_[index];
    const bool is_input = index < task_.input_count;
    if (is_input && (!port.value->draw_pattern || port.value->origin == Origin::constant)) continue;
    port.buffer = device_.make_buffer(port.value->bytes);
    if (!is_input) continue;
    port.value->draw_pattern(port.block.get(), seed++);
    device_.write(port.buffer, {port.block.get(), port.value->bytes});
  }
  bind_ports();
  const CheckResult result =
      run([&] { std::ranges::for_each(of_frame_, [&](const auto& launch) { enqueue(launch); }); });
  ports_ = real;
  bind_ports();
  return result;
}

}  // namespace marey::detail
