// The report's data, and the small parts that every view is made of. Text only ever enters the page as text nodes.

/**
 * @typedef {Node | string | number | null | false | undefined} Child
 * @typedef {Record<string, string | number>} Attributes
 * @typedef {number | null} Fraction
 * @typedef {{robust: number, flaky: number}} Covered
 * @typedef {{covered: number, total: number, coverage: Fraction, firm: Fraction, fragility: Record<string, Fraction>,
 *   variants: Record<string, {covered: number, total: number, loss: Fraction}>, scopes: Record<string, Covered>}} Figures
 * @typedef {{total: number, coverage: Fraction, fragility: Fraction, firm: Fraction}} FileFigures
 * @typedef {{path: string, line: number, last_line: number, column: number, end_column: number, rule: string, message: string,
 *   rewrite: string, nearest_test: string | null, doubt?: string, tests?: string[]}} Finding
 * @typedef {{tried: number, total: number, coverage: Fraction, flaky: number, unstable: number, doubtful: number, ignored: number,
 *   kinds: Record<string, {tried: number, total: number}>}} CaseCount
 * @typedef {[line: number, state: string, action: string, reason: string | null]} LineCase
 * @typedef {{path: string, line: number, action: string, nearest_test: string | null}} Step
 * @typedef {Paragraph & {holds: boolean, steps: Step[]}} Gate
 * @typedef {{head: string, details: string[]}} Paragraph
 * @typedef {{path: string, line: number, reason: string}} Omission
 * @typedef {{path: string, line: number, last_line: number}} LeftOut
 * @typedef {{
 *   headline: string, index: string, chosen: string[], criteria: Record<string, Figures>,
 *   files: {path: string, criteria: Record<string, FileFigures>, cases: CaseCount | null}[],
 *   diff: boolean, cases: CaseCount | null, doubtful: Finding[], ignoredCases: (Omission & {action: string})[],
 *   rules: {name: string, engine: string, sites: {found: number, rewritten: number}}[],
 *   findings: Finding[], flakilyTried: Finding[], gates: Gate[], remarks: Paragraph[],
 *   tests: {id: string, evidence: string[]}[],
 *   repair: null | {for_gates: number, order: {test: string, gain: number}[], strategies: {name: string, aucec: number, curve: number[][]}[]},
 *   unbuilt: LeftOut[], unbuiltFiles: string[], generated: LeftOut[],
 *   ignored: (Omission & {kind: string, statements: number, cases: number})[],
 *   setAside: (Omission & {rule: string, fate: string})[], unmeasured: (Omission & {lines: number})[],
 *   trend: {time?: number, commit?: string | null, cases: Fraction, criteria: Record<string, Figures | undefined>}[],
 *   discovery: number[][],
 * }} Overview
 */

/** @param {string} id */
const load = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

/** @type {Overview} */
const report = load("overview");
const fileIndex = new Map(report.files.map((file, at) => [file.path, at]));
/** The folders that all paths begin with. Links leave them out. */
const commonFolder = report.files.reduce((folder, { path }) => {
  while (!path.startsWith(folder)) folder = folder.replace(/[^/]*\/$/, "");
  return folder;
}, report.files[0]?.path.replace(/[^/]*$/, "") ?? "");

/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children.flat()) {
    if (child || child === 0) element.append(child instanceof Node ? child : String(child));
  }
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {(Child | Child[])[]} children */
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {(Child | Child[])[]} children */
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Only what is exactly nothing or all shows as 0.0% or 100.0%. @param {Fraction | undefined} fraction */
function percent(fraction) {
  if (fraction == null) return "–";
  const figure = Math.abs(fraction) < 1e-11 ? 0 : fraction * 100;
  if (figure !== 0 && Math.abs(figure) < 0.05) return `${figure.toPrecision(1)}%`;
  return `${(figure < 100 ? Math.min(figure, 99.9) : 100).toFixed(1)}%`;
}

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Sets what lies between backticks as code. The backticks stay, for some may be the code's own. @param {string} text */
const quoted = (text) => text.split(/(`[^`]*`)/).map((part, at) => (at % 2 ? html("code", {}, part) : part));

/** @param {string} path @param {number} [line] */
function link(path, line) {
  const [at, label] = [fileIndex.get(path), line ? `${path}:${line}` : path];
  return at === undefined ? label : html("a", { href: `#file-${at}${line ? `-${line}` : ""}`, title: label }, label.slice(commonFolder.length));
}

/** @param {string[]} items */
const bullets = (items) => items.length > 0 && html("ul", {}, items.map((item) => html("li", {}, quoted(item))));

/** @param {string} title @param {string} about @param {(Child | Child[])[]} children */
const section = (title, about, ...children) =>
  html("section", { "aria-label": title }, html("h2", {}, title), html("p", { class: "quiet" }, about), ...children);

/** @param {HTMLElement} card */
const wide = (card) => fill(card, { class: "wide" }, []);

/** @param {string} title @param {unknown[]} items @param {Node} rows */
const folded = (title, items, rows) => items.length > 0 && html("details", {}, html("summary", {}, `${title} (${items.length})`), rows);

/**
 * A table that shows its first rows, and more at the press of a button. A heading with a leading # is of numbers,
 * and one with a leading = of words that shouldn't wrap.
 * @template T
 * @param {string[]} headings @param {T[]} items @param {(item: T) => (Child | Child[])[]} cells
 */
function table(headings, items, cells, first = 10) {
  const kinds = headings.map((heading) => ({ class: { "#": "number", "=": "tight" }[heading[0]] ?? "" }));
  const head = headings.map((heading, at) => html("th", { scope: "col", ...kinds[at] }, heading.replace(/^[#=]/, "")));
  const body = html("tbody", {});
  const more = html("button", { type: "button" });
  /** @param {number} count */
  const show = (count) => {
    for (const item of items.slice(body.childElementCount, body.childElementCount + count)) {
      body.append(html("tr", {}, cells(item).map((cell, at) => html("td", kinds[at], cell))));
    }
    more.textContent = `Show more (${items.length - body.childElementCount} left)`;
    more.hidden = body.childElementCount === items.length;
  };
  more.addEventListener("click", () => {
    const shown = body.childElementCount;
    show(500);
    body.children[shown].querySelector("a")?.focus();
  });
  show(first);
  const rest = items.length > first && html("p", {}, more);
  return html("div", {}, html("table", {}, html("thead", {}, html("tr", {}, head)), body), rest);
}
