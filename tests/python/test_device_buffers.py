"""Graphs on PyOpenCL's context, with its buffers in and out."""

import gc

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
import pytest

import marey
from marey import blocks

INVERT = """
kernel void invert(global const uchar* in, global uchar* out) {
  const int i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  out[i] = 255 - in[i];
}"""


def new_queue():
    return cl.CommandQueue(cl.create_some_context(interactive=False))


@pytest.fixture(scope="module")
def queue():
    return new_queue()


def inverter(queue):
    graph = marey.Graph()
    frame = graph.input("frame", marey.GreyImage(240, 180))
    inverted = graph.kernel(INVERT, "invert", frame, out=frame.kind)
    return marey.Engine(queue=queue).compile(graph, device_outputs=[inverted]), inverted


def read(queue, buffer):
    image = np.empty((180, 240), np.uint8)
    cl.enqueue_copy(queue, image, buffer)
    return image


def test_a_kernel_works_in_the_callers_arrays(queue, frames):
    pipeline, inverted = inverter(queue)
    out = cl_array.empty(queue, (180, 240), np.uint8)
    for frame in frames:
        # The masking is still in the queue when the frame is submitted.
        masked = cl_array.to_device(queue, frame) & 0xF0
        result = pipeline.submit(masked, into={inverted: out})
        assert result.on_device(inverted).int_ptr == out.data.int_ptr
        assert np.array_equal(out.get(), 255 - (frame & 0xF0))
    report = pipeline.report()
    assert (report.upload_bytes, report.download_bytes, report.device_memory_bytes) == (0, 0, 0)


def test_results_stay_valid_while_held_and_can_be_inputs(queue, frames):
    pipeline, inverted = inverter(queue)
    held = pipeline.submit(frames[0]).on_device(inverted)
    second = pipeline.submit(frames[1]).on_device(inverted)
    retained = cl.Buffer.from_int_ptr(second.int_ptr)
    del second
    gc.collect()
    for result in pipeline.map(frames[2:].repeat(5, axis=0)):
        result.wait()
    assert np.array_equal(read(queue, retained), 255 - frames[1])
    twice = pipeline.submit(held).on_device(inverted)
    assert np.array_equal(read(queue, cl.Buffer.from_int_ptr(twice.int_ptr)), frames[0])


@pytest.mark.parametrize("placement", ["device", "host"])
def test_blocks_give_the_same_bytes_as_from_host_arrays(queue, frames, placement):
    graph = marey.Graph()
    frame = graph.input("frame", marey.ColourImage(240, 180))
    blurred = blocks.gaussian_blur(graph, blocks.to_grey(graph, frame), sigma_px=2)
    rgb = np.stack(frames[:3], axis=2)
    expected = marey.Engine(placement=placement).compile(graph, [blurred]).submit(rgb)[blurred]

    pipeline = marey.Engine(queue=queue, placement=placement).compile(graph, device_outputs=[blurred])
    out = cl.Buffer(queue.context, cl.mem_flags.WRITE_ONLY, expected.nbytes)
    pipeline.submit(cl_array.to_device(queue, rgb[..., ::-1].copy()), into={blurred: out}).wait()
    assert np.array_equal(read(queue, out), expected)
    report = pipeline.report()
    moved = (expected.nbytes, rgb.nbytes) if placement == "host" else (0, 0)
    assert (report.upload_bytes, report.download_bytes) == moved


def test_buffers_that_do_not_fit_are_refused(queue, frames):
    pipeline, inverted = inverter(queue)
    good = cl_array.to_device(queue, frames[0])
    for data, words in [
        (cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 100), "has 100 bytes, but needs 43200"),
        (cl_array.to_device(new_queue(), frames[0]), "another context"),
        (good.reshape(240, 180), r"shape \(240, 180\) is not laid out"),
        (good.view(np.int8), "int8 and shape"),
        (good.T, "no gaps"),
        (cl_array.to_device(queue, frames)[1], "first byte"),
    ]:
        with pytest.raises(marey.UsageError, match=words):
            pipeline.submit(data)
        with pytest.raises(marey.UsageError, match=words):
            pipeline.submit(good, into={inverted: data})
    with pytest.raises(marey.UsageError, match="ndarray is not an OpenCL buffer"):
        pipeline.submit(good, into={inverted: frames[0]})
    with pytest.raises(marey.UsageError, match="str is not an OpenCL queue"):
        marey.Engine(queue="gpu")
    with pytest.raises(marey.UsageError, match="given a queue"):
        inverter(0)
