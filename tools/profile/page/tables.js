// A profile's figures as tables and a chart. A profile of Marey 0.1.0 has only runs and a sweep.

function runName(run) {
  return run.overlap ? run.placement : `${run.placement}, no overlap`;
}

function taskTable(profile) {
  const timeCell = (time) => {
    if (!time) return "";
    const launches = time.launches ? `; ${threeDigits(time.launches)} launches` : "";
    const title = `Eight in ten frames take ${timeText(time.p10_ms)} to ${timeText(time.p90_ms)}${launches}`;
    const spread = element("span", { className: "note" }, ` ±${timeText((time.p90_ms - time.p10_ms) / 2)}`);
    return element("td", { title }, timeText(time.median_ms), spread);
  };
  return table(
    "tasks",
    ["task", ...profile.sites, "up", "down", "critical path", "as given", "best"],
    profile.tasks.map((task) => [
      task.name,
      ...profile.sites.map((_, site) => timeCell(task.times?.[site])),
      bytesText(task.upload_bytes),
      bytesText(task.download_bytes),
      barCell(`${(100 * task.critical_path_share).toFixed(1)}%`, task.critical_path_share),
      task.placed,
      task.best,
    ]),
  );
}

function placeTable(run) {
  return table(
    "places",
    ["task", "calls", "DOP", "place", "predicted", "measured", "up", "down", "reason"],
    run.tasks.map((task) => [
      task.name, task.calls, task.dop, task.placed === "split" ? task.device : task.placed,
      timeText(task.predicted_ms), timeText(task.ms), bytesText(task.upload_bytes), bytesText(task.download_bytes),
      element("td", { className: "words" }, task.reason),
    ]),
  );
}

function runTable(runs) {
  const shortest = Math.min(...runs.map((run) => run.frame_ms));
  return table(
    "runs",
    ["run", "frames/s", "a frame", "speed-up", "latency", "99th percentile", "transfer hidden"],
    runs.map((run) => [
      element("td", { title: run.runs_on }, runName(run)),
      barCell(threeDigits(1e3 / run.frame_ms), shortest / run.frame_ms),
      timeText(run.frame_ms),
      `${(runs[0].frame_ms / run.frame_ms).toFixed(1)}×`,
      timeText(run.median_latency_ms),
      timeText(run.p99_latency_ms),
      "hidden_transfer_share" in run ? `${Math.round(100 * run.hidden_transfer_share)}%` : "",
    ]),
  );
}

// Placements differ a hundredfold, so times go on a logarithmic axis. Values lie to scale if they are numbers.
function drawSweep(canvas, sweep) {
  const colours = { serial: "#0072b2", tbb: "#e69f00", dop: "#009e73", device: "#cc79a7", auto: "#d55e00" };
  const [left, right, top, bottom] = [70, canvas.clientWidth - 90, 10, 230];
  const context = clearedContext(canvas, bottom + 26);
  const decades = sweep.flatMap((point) => point.runs.map((run) => Math.log10(run.frame_ms)));
  const [low, high] = [Math.floor(Math.min(...decades) - 0.01), Math.ceil(Math.max(...decades))];
  const yOf = (ms) => bottom - ((bottom - top) * (Math.log10(ms) - low)) / (high - low);
  const areNumbers = sweep.every((point) => Number.isFinite(Number(point.value)));
  const points = sweep.map((point, i) => ({ ...point, at: areNumbers ? Number(point.value) : i }));
  points.sort((a, b) => a.at - b.at);
  const xOf = (point) => left + ((right - left) * (point.at - points[0].at)) / (points.at(-1).at - points[0].at || 1);

  for (let decade = low; decade <= high; ++decade) {
    context.fillText(timeText(10 ** decade), 0, yOf(10 ** decade));
    context.globalAlpha = 0.2;
    context.fillRect(left, yOf(10 ** decade), right - left, 1);
    context.globalAlpha = 1;
  }
  for (const point of points) context.fillText(point.value.split("/").at(-1), xOf(point) - 8, bottom + 16);
  sweep[0].runs.forEach(({ placement }, line) => {
    context.fillStyle = context.strokeStyle = colours[placement];
    context.fillText(placement, right + 30, top + 10 + 18 * line);
    context.beginPath();
    for (const point of points) {
      const run = point.runs.find((one) => one.placement === placement);
      if (!run) continue;
      context.lineTo(xOf(point), yOf(run.frame_ms));
      context.fillRect(xOf(point) - 3, yOf(run.frame_ms) - 3, 6, 6);
    }
    context.stroke();
  });
}

function sweepParts(sweep) {
  const canvas = element("canvas");
  new ResizeObserver(() => drawSweep(canvas, sweep)).observe(canvas);
  const placements = sweep[0].runs.map(runName);
  const rows = sweep.map((point) => [
    point.value,
    ...placements.map((name) => timeText(point.runs.find((run) => runName(run) === name)?.frame_ms ?? 0)),
  ]);
  return [element("h2", {}, `Against ${sweep[0].name}`), canvas, table("sweep", [sweep[0].name, ...placements], rows)];
}
