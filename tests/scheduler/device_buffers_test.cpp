#include <numeric>
#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>

#include "marey/filters.hpp"
#include "scheduler/opencl/api.hpp"
#include "tests/faults/faults.hpp"
#include "tests/scheduler/random_graph.hpp"

namespace marey::test {
namespace {

/// A program that has its own OpenCL context.
struct OpenClCaller {
  static constexpr int length = RandomGraph::length;
  static constexpr std::size_t bytes = 4 * length;

  static cl::Device test_device() {
    std::vector<std::string> notes;
    return detail::all_devices(notes).at(device_engine().device().value().index);
  }

  [[nodiscard]] Engine engine(std::map<std::string, Place> pins = {}) const {
    return Engine({.pins = std::move(pins), .queue = queue()});
  }
  [[nodiscard]] cl::Buffer buffer(std::size_t size = bytes, cl_mem_flags flags = CL_MEM_READ_WRITE) const {
    return {context, flags, size};
  }
  void write_counting(const cl::Buffer& to, std::uint32_t first) const {
    std::vector<std::uint32_t> words(length);
    std::iota(words.begin(), words.end(), first);
    queue.enqueueWriteBuffer(to, CL_TRUE, 0, bytes, words.data());
  }
  [[nodiscard]] std::vector<std::uint32_t> read(void* memory) const {
    std::vector<std::uint32_t> words(length);
    queue.enqueueReadBuffer(cl::Buffer(static_cast<cl_mem>(memory), true), CL_TRUE, 0, bytes, words.data());
    return words;
  }
  static DeviceBuffer<Words> as_words(const cl::Buffer& buffer) { return {length, buffer()}; }

  cl::Device device = test_device();
  cl::Context context{device};
  cl::CommandQueue queue{context, device};
};

struct OneMix {
  Graph graph;
  Value<Words> input = graph.input<Words>("words", OpenClCaller::length);
  Value<Words> output = graph.add(Mix{}, input, input);
};

}  // namespace

TEST_SUITE("scheduler") {
  TEST_CASE("a cl_mem goes in and out with no copy") {
    const OpenClCaller caller;
    const OneMix g;
    Pipeline pipeline = caller.engine().compile(g.graph, {}, {g.output});
    const cl::Buffer in = caller.buffer(), out = caller.buffer();
    for (std::uint32_t frame = 0; frame < 12; ++frame) {
      caller.write_counting(in, frame);
      const long before = marey_copied_bytes();
      const Pending result = pipeline.submit_list(
          {Pipeline::Input(OpenClCaller::as_words(in)), Pipeline::Input(DeviceOutput{g.output, out()})});
      CHECK(result.on_device(g.output).memory == out());
      CHECK(marey_copied_bytes() == before);
      CHECK(caller.read(out())[0] == 4 * frame + 1);
    }
    const PipelineReport report = pipeline.report();
    CHECK(report.upload_bytes == 0);
    CHECK(report.download_bytes == 0);
    CHECK(report.device_memory_bytes == 0);
  }

  TEST_CASE("a frame waits for the commands that are in the caller's queue") {
    const OpenClCaller caller;
    const OneMix g;
    Pipeline pipeline = caller.engine().compile(g.graph, {g.output});
    const cl::Buffer source = caller.buffer(), in = caller.buffer();
    caller.write_counting(source, 50);
    caller.write_counting(in, 0);
    pipeline.submit(OpenClCaller::as_words(in)).wait();

    cl::Program slow(caller.context, dawdling_program("").source);
    slow.build("-DTURNS=3000000 -DADDED=0");
    cl::Kernel copy(slow, "dawdle");
    copy.setArg(0, source);
    copy.setArg(1, in);
    caller.queue.enqueueNDRangeKernel(copy, cl::NullRange, cl::NDRange(OpenClCaller::length));
    CHECK(words_of(pipeline.submit(OpenClCaller::as_words(in)), g.output)[98] == 4 * 148 + 1);
  }

  TEST_CASE("a device output is recycled only when nobody holds it") {
    const OpenClCaller caller;
    const OneMix g;
    const Engine engine = caller.engine();
    Pipeline pipeline = engine.compile(g.graph, {}, {g.output});
    const auto submit = [&](int first) {
      return pipeline.submit(counting_words(engine, OpenClCaller::length, first));
    };
    const Pending held = submit(1);
    cl::Buffer retained;
    {
      const Pending dropped = submit(2);
      retained = cl::Buffer(static_cast<cl_mem>(dropped.on_device(g.output).memory), true);
    }
    for (int frame = 0; frame < 100; ++frame) submit(100).wait();
    CHECK(caller.read(held.on_device(g.output).memory)[0] == 5);
    CHECK(caller.read(retained())[0] == 9);
    CHECK(pipeline.report().upload_bytes == OpenClCaller::bytes);
    CHECK(pipeline.report().device_memory_bytes < (5 + 16) * OpenClCaller::bytes);
  }

  TEST_CASE("state does not lie in the caller's buffers, which may be reused after each frame") {
    const OpenClCaller caller;
    Graph graph;
    const auto input = graph.input<Words>("words", OpenClCaller::length);
    const auto sum = graph.state<Words>("sum", OpenClCaller::length);
    const auto next = graph.add(Mix{1}, sum, graph.previous(input));
    graph.carry(sum, next);
    Pipeline pipeline = caller.engine().compile(graph, {}, {next});
    const cl::Buffer in = caller.buffer(), out = caller.buffer();
    for (std::uint32_t frame = 0; frame < 12; ++frame) {
      caller.write_counting(in, frame);
      caller.write_counting(out, 1000);
      pipeline.submit(OpenClCaller::as_words(in), DeviceOutput{next, out()}).wait();
      CHECK(caller.read(out())[0] == frame * (frame + 1) / 2);
      if (frame == 6) pipeline.restore(pipeline.save());
    }
  }

  TEST_CASE("host tasks read a device input and write a device output, and the report counts that") {
    const OpenClCaller caller;
    const OneMix g;
    Pipeline pipeline = caller.engine({{"mix", Place::host}}).compile(g.graph, {}, {g.output});
    const cl::Buffer in = caller.buffer();
    caller.write_counting(in, 7);
    const Pending result = pipeline.submit(OpenClCaller::as_words(in));
    CHECK(caller.read(result.on_device(g.output).memory)[0] == 29);
    CHECK(pipeline.report().download_bytes == OpenClCaller::bytes);
    CHECK(pipeline.report().upload_bytes == OpenClCaller::bytes);
  }

  TEST_CASE("random graphs give the serial result from and into buffers of every sort") {
    const OpenClCaller caller;
    const std::array<cl_mem_flags, 3> flags{CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY};
    for (unsigned seed = 0; seed < 12; ++seed) {
      CAPTURE(seed);
      RandomGraph g(seed, seed % 4 != 3);
      const Engine engine = caller.engine(seed % 3 == 0 ? std::map<std::string, Place>() : g.random_pins());
      const auto outputs = g.outputs();
      Pipeline pipeline = engine.compile(g.graph, {outputs[0]}, {outputs.begin(), outputs.end()});
      std::vector<Pending> results;
      for (int frame = 0; frame < 16; ++frame) {
        const cl::Buffer in = caller.buffer(OpenClCaller::bytes, flags.at(frame % 3));
        const cl::Buffer out = caller.buffer(OpenClCaller::bytes, flags.at(frame / 3 % 3));
        caller.write_counting(in, frame);
        results.push_back(frame % 5 == 4
                              ? pipeline.submit(counting_words(engine, OpenClCaller::length, frame))
                              : pipeline.submit(DeviceOutput{outputs[1], out()}, OpenClCaller::as_words(in)));
      }
      for (const Pending& result : results) {
        g.check_next_frame(
            [&](const Value<Words>& output) { return caller.read(result.on_device(output).memory); });
        CHECK((words_of(result, outputs[0]) == caller.read(result.on_device(outputs[0]).memory)));
      }
    }
  }

  TEST_CASE("a buffer that does not fit is refused, and the pipeline goes on") {
    const OpenClCaller caller, stranger;
    const OneMix g;
    Pipeline pipeline = caller.engine().compile(g.graph, {}, {g.output});
    const cl::Buffer good = caller.buffer(), small = caller.buffer(396), foreign = stranger.buffer();
    const auto error = [&](const auto&... given) { return error_of([&] { pipeline.submit(given...); }); };
    const auto in = OpenClCaller::as_words(good);
    CHECK_SAYS(error(OpenClCaller::as_words(small)), "input 'words' has 396 bytes, but needs 400");
    CHECK_SAYS(error(in, DeviceOutput{g.output, small()}), "output 'mix' has 396 bytes, but needs 400");
    CHECK_SAYS(error(OpenClCaller::as_words(foreign)), "input 'words' belongs to another context");
    CHECK_SAYS(error(in, DeviceOutput{g.output, foreign()}), "output 'mix' belongs to another context");
    CHECK_SAYS(error(DeviceBuffer<Words>{OpenClCaller::length}), "is not an OpenCL buffer");
    CHECK_SAYS(error(DeviceBuffer<Words>{50, good()}), "its graph was built for 400");
    CHECK_SAYS(error(in, DeviceOutput{g.output, good()}), "is also given for 'words'");
    CHECK_SAYS(error(in, DeviceOutput{g.input, good()}), "not among the device outputs");

    caller.write_counting(good, 1);
    const Pending result = pipeline.submit(in);
    CHECK(caller.read(result.on_device(g.output).memory)[0] == 5);
    CHECK_SAYS(error_of([&] { (void)result.get(g.output); }), "not among the outputs");

    CHECK_SAYS(error_of([&] { (void)device_engine().compile(g.graph, {}, {g.output}); }), "given a queue");
    pipeline = device_engine().compile(g.graph, {g.output});
    CHECK_SAYS(error(in), "the engine was given no queue");
  }

  TEST_CASE("a UMat is filtered into a UMat, and nothing is uploaded or downloaded") {
    const OpenClCaller caller;
    const cl::Platform platform(caller.device.getInfo<CL_DEVICE_PLATFORM>());
    // The context is put back afterwards, since other tests compare with OpenCV on the host.
    const bool used_opencl = cv::ocl::useOpenCL();
    clRetainContext(caller.context());  // OpenCV takes over these references.
    clRetainDevice(caller.device());
    const cv::ocl::OpenCLExecutionContextScope scope(cv::ocl::OpenCLExecutionContext::create(
        platform.getInfo<CL_PLATFORM_NAME>(), platform(), caller.context(), caller.device()));
    cv::ocl::setUseOpenCL(true);

    // OpenCV rounds its buffers up to 4096 bytes, which leaves room after the first image but not the second.
    for (const Size size : {Size{101, 75}, Size{128, 64}}) {
      Graph graph;
      const auto blurred = graph.add(GaussianBlur<std::uint8_t>{1.5F}, graph.input<GreyImage>("frame", size));
      cv::Mat noise(size.height, size.width, CV_8U);
      cv::randu(noise, 0, 256);
      cv::UMat frame, result(noise.size(), CV_8U), kept;
      cv::flip(noise.getUMat(cv::ACCESS_READ), frame, 1);

      const Engine engine({.queue = cv::ocl::Queue::getDefault().ptr()});
      Pipeline pipeline = engine.compile(graph, {}, {blurred});
      const DeviceBuffer<GreyImage> input{size, frame.handle(cv::ACCESS_READ)};
      pipeline.submit(input, DeviceOutput{blurred, result.handle(cv::ACCESS_WRITE)}).wait();
      const PipelineReport report = pipeline.report();
      CHECK(report.upload_bytes == 0);
      CHECK(report.download_bytes == 0);
      CHECK(report.device_memory_bytes == (size.width == 101 ? 0 : 2 * size.area()));
      const Pending pending = pipeline.submit(input);
      cv::ocl::convertFromBuffer(pending.on_device(blurred).memory, size.width, size.height, size.width,
                                 CV_8U, kept);

      cv::Mat flipped;
      cv::flip(noise, flipped, 1);
      const Pending usual =
          device_engine().compile(graph, {blurred}).submit(ImageView<const std::uint8_t>{flipped.data, size});
      const cv::Mat expected(noise.size(), CV_8U, const_cast<std::uint8_t*>(usual.get(blurred).data));
      CHECK(cv::norm(result.getMat(cv::ACCESS_READ), expected, cv::NORM_INF) == 0);
      CHECK(cv::norm(kept.getMat(cv::ACCESS_READ), expected, cv::NORM_INF) == 0);
    }
    cv::ocl::setUseOpenCL(used_opencl);
  }
}

}  // namespace marey::test
