// Building blocks of the page. Text always goes in as text, never as markup.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== null && child !== undefined));
  return made;
}

function threeDigits(number) {
  return String(Number(number.toPrecision(3)));
}

function timeText(ms) {
  if (ms === 0) return "0";
  if (ms < 1) return `${threeDigits(ms * 1e3)} µs`;
  return ms < 1e3 ? `${threeDigits(ms)} ms` : `${threeDigits(ms / 1e3)} s`;
}

function bytesText(bytes) {
  if (!bytes) return "";
  const power = Math.min(Math.floor(Math.log10(bytes) / 3), 3);
  return `${threeDigits(bytes / 1e3 ** power)} ${["B", "kB", "MB", "GB"][power]}`;
}

// A cell is a text, or a `td`.
function table(className, headings, rows) {
  const cell = (content) => (content instanceof Node ? content : element("td", {}, content ?? ""));
  return element(
    "table",
    { className },
    element("tr", {}, ...headings.map((heading) => element("th", {}, heading))),
    ...rows.map((row) => element("tr", {}, ...row.map(cell))),
  );
}

function barCell(text, share) {
  const cell = element("td", { className: "bar" }, text);
  cell.style.setProperty("--share", `${100 * share}%`);
  return cell;
}

// Gives a context in CSS pixels, which is sharp on any screen.
function clearedContext(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "12px system-ui, sans-serif";
  context.textBaseline = "middle";
  context.fillStyle = getComputedStyle(canvas).color;
  return context;
}

const tip = element("div", { id: "tip", hidden: true });

function showTip(text, event) {
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
  tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}
