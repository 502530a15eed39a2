// The page: one column, or two side by side, each showing one run of one profile.

const profiles = JSON.parse(document.getElementById("profiles").textContent);
const main = element("main");
const errorLine = element("p", { id: "error" });
let columns = profiles.map((_, profile) => ({ profile, run: 0 }));
let timelines = [];

function runsOf(profile) {
  const whole = [["the whole job, as given", profile.as_given], ["the whole job, best placement", profile.best?.run]];
  return [...whole.filter(([, run]) => run), ...profile.runs.map((run) => [`replay: ${runName(run)}`, run])];
}

function dropDown(className, names, chosen, onChange) {
  const select = element("select", { className }, ...names.map((name) => element("option", {}, name)));
  select.selectedIndex = chosen;
  select.onchange = () => {
    onChange(select.selectedIndex);
    render();
  };
  return select;
}

function choiceParts(column) {
  const machines = profiles.map((one, i) => `${i + 1}: ${one.job} on ${(one.as_given ?? one.runs.at(-1)).runs_on.split(" (no")[0]}`);
  const runs = runsOf(profiles[column.profile]).map(([name]) => name);
  return element(
    "div",
    { className: "choice" },
    profiles.length > 1 ? dropDown("profile", machines, column.profile, (profile) => Object.assign(column, { profile, run: 0 })) : null,
    dropDown("run", runs, column.run, (run) => Object.assign(column, { run })),
  );
}

function verdictParts({ verdict, best }) {
  if (!verdict) return [];
  return [element(
    "div",
    { className: "verdict" },
    element("p", {}, verdict.finding),
    element("p", { className: "advice" }, verdict.advice),
    element("details", {}, element("summary", {}, verdict.check), element("pre", {}, best.settings)),
  )];
}

function timelineParts(column, run) {
  const parts = [element("h2", {}, "Timeline"), choiceParts(column), element("p", { className: "pace" }, `${timeText(run.frame_ms)} a frame on ${run.runs_on}.`)];
  if (!run.timeline) return [...parts, element("p", { className: "note" }, "Only a report.html holds timelines.")];
  // Timelines that stand side by side keep one scale.
  const timeline = new Timeline(run.timeline, (width) => timelines.forEach((other) => other.setWidth(width)));
  timeline.width = Math.min(6e3 * run.frame_ms, timeline.end);
  timeline.begin = timeline.middle - timeline.width / 2;
  timelines.push(timeline);
  return [...parts, timeline.canvas, timeline.view];
}

function sectionsOf(column) {
  const profile = profiles[column.profile];
  const [name, run] = runsOf(profile)[column.run];
  const note = (text) => element("p", { className: "note" }, text);
  return [
    verdictParts(profile),
    !profile.tasks ? [] : [
      element("h2", {}, "Tasks"),
      note(`Medians for a frame that has the machine to itself. Its critical path takes ${timeText(profile.critical_path_ms)}.`),
      taskTable(profile),
    ],
    timelineParts(column, run),
    !run.tasks ? [] : [element("details", {}, element("summary", {}, `Where each task ran in the ${name}, and why`), placeTable(run))],
    [element("h2", {}, "The engine alone"), note("Frames are replayed from memory, with no decoding or writing."), runTable(profile.runs)],
    profile.sweep ? sweepParts(profile.sweep) : [],
  ].map((parts) => element("section", {}, ...parts));
}

function render() {
  timelines = [];
  main.replaceChildren(...columns.flatMap(sectionsOf));
  sideBySide.checked = columns.length > 1;
  const width = Math.max(...timelines.map((timeline) => timeline.width));
  for (const timeline of timelines) timeline.setWidth(width);
}

async function addProfile(file) {
  const before = columns;
  try {
    const text = await file.text();
    const report = new DOMParser().parseFromString(text, "text/html").getElementById("profiles");
    const profile = report ? JSON.parse(report.textContent)[0] : JSON.parse(text);
    columns = [columns[0], { profile: profiles.push(profile) - 1, run: 0 }];
    render();
    errorLine.textContent = "";
  } catch {
    if (columns !== before) profiles.pop();
    columns = before;
    render();
    errorLine.textContent = `${file.name} is not a report.html or profile.json that holds a profile's figures.`;
  }
}

const sideBySide = element("input", { type: "checkbox", id: "side-by-side" });
sideBySide.onchange = () => {
  columns = sideBySide.checked ? [columns[0], { profile: profiles.length - 1, run: profiles.length > 1 ? 0 : 1 }] : [columns[0]];
  render();
};
const filePicker = element("input", { type: "file", id: "other-profile", accept: ".html,.json" });
filePicker.onchange = () => addProfile(filePicker.files[0]);

document.body.append(
  element(
    "header",
    {},
    element("h1", {}, document.title),
    element("label", {}, sideBySide, " side by side"),
    element("label", {}, "Compare with another profile: ", filePicker),
  ),
  errorLine, main, tip,
);
render();
