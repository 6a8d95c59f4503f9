// One source file, with its findings in place and the tests that cover each line.

/**
 * @typedef {[line: number, state: string, list: number, tests: number, gaps: string[]]} LineFacts
 * @typedef {{text: string, lines: LineFacts[], lists: number[][]}} Source
 */

/** @type {Record<string, [sign: string, meaning: string]>} */
const STATES = {
  covered: ["✓", "covered"],
  partial: ["◐", "partly covered"],
  flaky: ["~", "covered only thanks to a flaky test"],
  unstable: ["?", "covered by some reruns only"],
  uncovered: ["✗", "uncovered"],
};
/** The browser lays out only the chunks that are in sight. */
const LINES_A_CHUNK = 200;

/** The notes that stand under each line. @param {string} path */
function notesOf(path) {
  /** @type {Map<number, HTMLElement[]>} */
  const notes = new Map();
  /** @param {{line: number}} place @param {string} kind @param {(Child | Child[])[]} children */
  const add = ({ line }, kind, ...children) =>
    notes.set(line, [...(notes.get(line) ?? []), html("div", { class: `note ${kind}` }, ...children)]);
  /** @template {{path: string}} T @param {T[]} items */
  const here = (items) => items.filter((item) => item.path === path);
  for (const it of here([...report.findings, ...report.flakilyTried])) {
    const rewrite = html("details", {}, html("summary", {}, `The rewrite by ${it.rule} that exposed it`), html("pre", {}, it.rewrite));
    add(it, "finding", html("p", {}, html("b", {}, "▲ Finding: "), quoted(it.message)), bullets(it.tests ?? []), rewrite);
  }
  for (const it of here(report.setAside)) add(it, "quiet", `Site of ${it.rule} ${it.fate}: ${it.reason}`);
  for (const it of here(report.unbuilt)) add(it, "quiet", `This build leaves out ${counted(it.last_line - it.line + 1, "changed line")} here.`);
  for (const it of here(report.unmeasured)) add(it, "quiet", `Unmeasured, ${counted(it.lines, "line")}: ${it.reason}`);
  return notes;
}

/** @param {Source} source @param {LineFacts} facts */
function explanation(source, [line, state, list, count, gaps]) {
  const names = source.lists[list].map((at) => report.tests[at].id + (report.tests[at].evidence.length ? " (flaky)" : ""));
  if (names.length < count) names.push(`and ${count - names.length} more`);
  const tests = count > 0 && [html("p", {}, `${counted(count, "test")} ${count === 1 ? "runs" : "run"} it:`), bullets(names)];
  return html("div", { class: "note explanation" }, html("p", {}, `Line ${line} is ${STATES[state][1]}.`), bullets(gaps), tests || []);
}

/** @param {number} at the file's index @returns {{view: HTMLElement, goTo: (line: number) => void}} */
function sourceView(at) {
  const { path, criteria } = report.files[at];
  /** @type {Source} */
  const source = load(`source-${at}`);
  const texts = source.text.replace(/\r?\n$/, "").split(/\r?\n/);
  const facts = new Map(source.lines.map((facts) => [facts[0], facts]));
  const notes = notesOf(path);
  const flagged = [...notes].filter(([, all]) => all[0].matches(".finding")).map(([line]) => line).sort((a, b) => a - b);
  const chunks = Array.from({ length: Math.ceil(texts.length / LINES_A_CHUNK) }, () =>
    html("div", { class: "chunk", style: `contain-intrinsic-height:auto ${20 * LINES_A_CHUNK}px` }));
  /** @type {HTMLElement[]} */
  const rows = new Array(texts.length + 1);
  let current = 1;

  /** @param {number} chunk */
  function draw(chunk) {
    if (chunks[chunk].firstChild) return;
    for (let line = chunk * LINES_A_CHUNK + 1; line <= Math.min((chunk + 1) * LINES_A_CHUNK, texts.length); line++) {
      const state = facts.get(line)?.[1];
      const row = html("div", { class: "line", tabindex: -1, "data-line": line, "data-sign": " " }, texts[line - 1]);
      if (state) fill(row, { class: `line ${state}`, role: "button", "aria-expanded": "false", "data-sign": STATES[state][0], title: STATES[state][1] }, []);
      chunks[chunk].append((rows[line] = row), ...(notes.get(line) ?? []));
    }
  }
  // The rest is drawn bit by bit, so that a long file opens at once and the browser's search still finds all of it.
  /** @param {number} chunk */
  function drawFrom(chunk) {
    for (const end = Math.min(chunk + 10, chunks.length); chunk < end; chunk++) draw(chunk);
    if (chunk < chunks.length) setTimeout(() => drawFrom(chunk), 50);
  }
  /** One line at a time is a stop of the Tab key. @param {number} line */
  function focus(line) {
    rows[current].tabIndex = -1;
    current = Math.min(Math.max(line, 1), texts.length);
    draw(Math.floor((current - 1) / LINES_A_CHUNK));
    rows[current].tabIndex = 0;
    rows[current].focus();
  }
  /** @param {number} line */
  function goTo(line) {
    focus(line);
    rows[current].scrollIntoView({ block: "center" });
  }
  function toggle() {
    const [row, known] = [rows[current], facts.get(current)];
    if (!known) return;
    const opens = row.getAttribute("aria-expanded") === "false";
    row.setAttribute("aria-expanded", String(opens));
    if (opens) row.after(explanation(source, known));
    else row.nextElementSibling?.remove();
  }

  drawFrom(0);
  rows[1].tabIndex = 0;
  const listing = html("section", { class: "source", "aria-label": "Source" }, chunks);
  listing.addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLElement && target.matches(".line") && getSelection()?.isCollapsed)) return;
    focus(Number(target.dataset.line));
    toggle();
  });
  const figures = report.chosen.map((name) => `${name} ${percent(criteria[name].coverage)} (${percent(criteria[name].firm)} firm)`);
  const view = html("div", {},
    html("p", {}, html("a", { href: "#" }, "← Overview")),
    html("h1", { tabindex: -1 }, path),
    html("p", {}, figures.join(" · ")),
    html("ul", { class: "legend" }, Object.entries(STATES).map(([state, words]) => html("li", { class: state }, words.join(" ")))),
    html("p", { class: "quiet" }, "↓ and ↑ move by a line, n and p by a finding. Enter or a click shows a line's tests and gaps. Esc goes back."),
    listing);
  view.addEventListener("keydown", (event) => {
    const onLine = event.target === rows[current];
    /** @type {Record<string, (() => void) | false>} */
    const keys = {
      ArrowDown: () => focus(current + Number(onLine)),
      ArrowUp: () => focus(current - Number(onLine)),
      n: () => goTo(flagged.find((line) => line > current) ?? flagged[0] ?? current),
      p: () => goTo(flagged.findLast((line) => line < current) ?? flagged.at(-1) ?? current),
      Enter: onLine && toggle,
      " ": onLine && toggle,
      Escape: () => (location.hash = ""),
    };
    const action = !(event.ctrlKey || event.metaKey || event.altKey) && keys[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
  return { view, goTo };
}
