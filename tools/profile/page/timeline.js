// A run's spans, with a lane for each thread and queue.

// Okabe and Ito's colours, which the colour-blind can tell apart.
const categoryColours = {
  host: "#56b4e9", worker: "#9fd3f2", upload: "#e69f00", download: "#cc79a7", compute: "#2fbf98",
  kernel: "#7fdcc2", launch: "#f0e442", decoding: "#aaaaaa", writing: "#ef8a4a",
};

class Timeline {
  static labelWidth = 130;
  static rulerHeight = 22;

  // `onZoom` hears of each new width of the view, in µs.
  constructor(timeline, onZoom) {
    this.lanes = timeline.lanes;
    this.spans = timeline.spans.map(([lane, name, category, frame, begin, length, bytes]) => (
      { lane, name: timeline.names[name], category: timeline.categories[category], frame, begin, length, bytes }));
    this.end = Math.max(1, ...this.spans.map((span) => span.begin + span.length));
    // A fast device has its kernels timed in only some frames, so the view starts at one of those.
    const kernels = this.spans.filter((span) => span.category === "kernel");
    this.middle = kernels.at(kernels.length * 0.9)?.begin ?? this.end / 2;
    this.laneHeight = this.lanes.length > 16 ? 15 : 22;
    this.onZoom = onZoom;
    this.canvas = element("canvas", { className: "timeline" });
    this.view = element("p", { className: "note view" });
    this.begin = 0;
    this.width = this.end;
    this.listen();
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  get pixelsPerUs() {
    return (this.canvas.clientWidth - Timeline.labelWidth) / this.width;
  }

  timeAt(event) {
    return this.begin + (event.offsetX - Timeline.labelWidth) / this.pixelsPerUs;
  }

  // The time `held` stays where it is on the screen.
  setWidth(width, held = this.begin + this.width / 2) {
    this.begin = held - ((held - this.begin) * width) / this.width;
    this.width = width;
    this.draw();
  }

  listen() {
    const { canvas } = this;
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const width = Math.max(this.width * 1.5 ** Math.sign(event.deltaY), 2);
      this.setWidth(Math.min(width, Math.max(this.end, this.width)), this.timeAt(event));
      this.onZoom(this.width);
      this.hover(event);
    }, { passive: false });
    canvas.addEventListener("dblclick", () => {
      this.setWidth(this.end);
      this.onZoom(this.width);
    });
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.grabbed = this.timeAt(event);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return this.hover(event);
      this.begin += this.grabbed - this.timeAt(event);
      showTip("");
      this.draw();
    });
    canvas.addEventListener("pointerleave", () => showTip(""));
  }

  hover(event) {
    const lane = Math.floor((event.offsetY - Timeline.rulerHeight) / this.laneHeight);
    const time = this.timeAt(event);
    const distance = (span) => Math.max(span.begin - time, time - span.begin - span.length, 0);
    const [span] = this.spans
      .filter((one) => one.lane === lane && distance(one) * this.pixelsPerUs < 2)
      .sort((a, b) => distance(a) - distance(b));
    if (!span || event.offsetX < Timeline.labelWidth) return showTip("");
    const what = { worker: "a share of ", launch: "the launch of ", kernel: "kernel " }[span.category] ?? "";
    const size = span.bytes ? `, ${bytesText(span.bytes)}, ${threeDigits(span.bytes / span.length / 1e3)} GB/s` : "";
    showTip(`${what}${span.name}\n${timeText(span.length / 1e3)}${size}\nframe ${span.frame}, ${this.lanes[lane]}`, event);
  }

  drawRuler(context, height) {
    let step = 0.1;
    for (let i = 0; step * this.pixelsPerUs < 80; ++i) step *= i % 3 === 1 ? 2.5 : 2;
    for (let i = 0; i * step < this.width; ++i) {
      const x = Timeline.labelWidth + Math.round(i * step * this.pixelsPerUs);
      context.fillText(timeText((i * step) / 1e3), x + 4, 10);
      context.globalAlpha = 0.2;
      context.fillRect(x, 4, 1, height);
      context.globalAlpha = 1;
    }
  }

  draw() {
    if (!(this.pixelsPerUs > 0)) return;
    this.begin = Math.max(Math.min(this.begin, this.end - this.width), 0);
    const top = (lane) => Timeline.rulerHeight + lane * this.laneHeight;
    const context = clearedContext(this.canvas, top(this.lanes.length));
    this.lanes.forEach((name, lane) => context.fillText(name, 0, top(lane + 0.5), Timeline.labelWidth - 6));
    this.drawRuler(context, top(this.lanes.length));

    const xOf = (time) => Timeline.labelWidth + Math.max(time - this.begin, 0) * this.pixelsPerUs;
    for (const span of this.spans) {
      if (span.begin > this.begin + this.width || span.begin + span.length < this.begin) continue;
      const x = xOf(span.begin);
      const width = xOf(span.begin + span.length) - x;
      context.fillStyle = categoryColours[span.category] ?? "#aaa";
      context.fillRect(x, top(span.lane) + 1, Math.max(width > 3 ? width - 1 : width, 0.5), this.laneHeight - 2);
      if (width < 30) continue;
      context.fillStyle = "#111";
      const label = span.bytes ? `${span.name}, ${bytesText(span.bytes)}` : span.name;
      context.fillText(label.slice(0, width / 7), x + 3, top(span.lane + 0.5), width - 5);
    }
    this.view.textContent = `Showing ${timeText(this.width / 1e3)} from ${timeText(this.begin / 1e3)}. `
      + "Scroll to zoom, drag to move, double-click for all, and point at a bar for its figures.";
  }
}
