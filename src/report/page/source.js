// One source file, with its findings in place and the tests that cover each line.

/**
 * @typedef {[line: number, state: string, list: number, tests: number, gaps: string[]]} LineFacts
 * @typedef {{text: string, lines: LineFacts[], lists: number[][], cases: LineCase[]}} Source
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

/** The lines of a finding, with its operand marked. @param {Finding} finding @param {string[]} texts */
function pointer({ line, last_line, column, end_column }, texts) {
  // Columns count characters, and a string's indices don't.
  const letters = [...texts.slice(line - 1, last_line).join("\n")];
  const end = letters.length - [...(texts[last_line - 1] ?? "")].length + end_column - 1;
  const [before, marked, after] = [[0, column - 1], [column - 1, end], [end]].map((range) => letters.slice(...range).join(""));
  return html("pre", {}, before.trimStart(), html("mark", {}, marked), after);
}

/** The notes that stand under each line. @param {string} path @param {string[]} texts */
function notesOf(path, texts) {
  /** @type {Map<number, HTMLElement[]>} */
  const notes = new Map();
  /** @param {{line: number}} place @param {string} kind @param {(Child | Child[])[]} children */
  const add = ({ line }, kind, ...children) =>
    notes.set(line, [...(notes.get(line) ?? []), html("div", { class: `note ${kind}` }, ...children)]);
  /** @template {{path: string}} T @param {T[]} items */
  const here = (items) => items.filter((item) => item.path === path);
  for (const it of here([...report.findings, ...report.flakilyTried])) {
    const rewrite = it.rewrite && html("details", {}, html("summary", {}, "A rewrite that exposes it"), html("pre", {}, it.rewrite));
    const start = it.nearest_test && html("p", {}, "Start from ", testName(it.nearest_test));
    add(it, "finding", html("p", {}, html("b", {}, "▲ Finding: "), quoted(it.message)), pointer(it, texts), start, bullets(it.tests ?? []), rewrite);
  }
  for (const it of here(report.setAside)) add(it, "quiet", `Site of ${it.rule} ${it.fate}: ${it.reason}`);
  for (const it of here(report.unbuilt)) add(it, "quiet", `This build leaves out ${counted(it.last_line - it.line + 1, report.diff ? "changed line" : "line")} here.`);
  for (const it of here(report.unmeasured)) add(it, "quiet", `Unmeasured, ${counted(it.lines, "line")}: ${it.reason}`);
  return notes;
}

/** @param {Source} source @param {LineFacts} facts */
function coverageOfLine(source, [line, state, list, count, gaps]) {
  const names = source.lists[list].map((at) => report.tests[at].id + (report.tests[at].evidence.length ? " (flaky)" : ""));
  if (names.length < count) names.push(`and ${count - names.length} more`);
  const tests = count > 0 && [html("p", {}, `${counted(count, "test")} ${count === 1 ? "runs" : "run"} it:`), bullets(names)];
  return html("div", {}, html("p", {}, `Line ${line} is ${STATES[state][1]}.`), bullets(gaps), tests || []);
}

/** @param {number} at the file's index @returns {{view: HTMLElement, goTo: (line: number) => void}} */
function sourceView(at) {
  const { path, criteria, cases } = report.files[at];
  /** @type {Source} */
  const source = load(`source-${at}`);
  const texts = source.text.replace(/\r?\n$/, "").split(/\r?\n/);
  const facts = new Map(source.lines.map((facts) => [facts[0], facts]));
  const casesByLine = Map.groupBy(source.cases, ([line]) => line);
  const notes = notesOf(path, texts);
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
      const here = casesByLine.get(line);
      const state = facts.get(line)?.[1] ?? stateByCases(here ?? []);
      const row = html("div", { class: "line", tabindex: -1, "data-line": line, "data-sign": " " }, texts[line - 1]);
      if (state) fill(row, { class: `line ${state}`, role: "button", "aria-expanded": "false", "data-sign": STATES[state][0], title: STATES[state][1] }, []);
      if (here) fill(row, { role: "button", "aria-expanded": "false", "data-cases": caseTally(here) }, []);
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
    const [row, known, here] = [rows[current], facts.get(current), casesByLine.get(current)];
    if (!known && !here) return;
    const opens = row.getAttribute("aria-expanded") === "false";
    row.setAttribute("aria-expanded", String(opens));
    if (opens) row.after(html("div", { class: "note explanation" }, known && coverageOfLine(source, known), caseList(here ?? [])));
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
  if (cases) figures.unshift(`cases ${caseFigure(cases)}`);
  const caseSigns = Object.values(CASE_STATES).map((words) => html("li", {}, words.join(" ").toLowerCase()));
  const view = html("div", {},
    html("p", {}, html("a", { href: "#" }, "← Overview")),
    html("h1", { tabindex: -1 }, path),
    html("p", {}, figures.join(" · ")),
    html("ul", { class: "legend" }, Object.entries(STATES).map(([state, words]) => html("li", { class: state }, words.join(" ")))),
    cases && html("ul", { class: "legend" }, html("li", {}, "Cases, at the end of a line:"), caseSigns),
    html("p", { class: "quiet" }, "↓ and ↑ move by a line, n and p by a finding. Enter or a click shows a line's tests, gaps and cases. Esc goes back."),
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
