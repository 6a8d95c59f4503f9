// Case coverage, and the steps that mend a gate.

/** @type {Record<string, [sign: string, meaning: string]>} */
const CASE_STATES = {
  tried: ["✓", "Tried"],
  untried: ["✗", "Untried"],
  flaky: ["~", "Tried only by flaky tests"],
  unstable: ["?", "Tried by some reruns only"],
  doubtful: ["○", "Doubtful"],
  ignored: ["–", "Ignored"],
};

/** @param {CaseCount} cases */
const caseFigure = ({ tried, total, coverage }) =>
  total ? `${percent(coverage)} (${tried.toLocaleString("en")} of ${total.toLocaleString("en")})` : "–";

function casesCard() {
  if (!report.cases) return null;
  const { coverage, kinds, flaky, unstable, doubtful, ignored } = report.cases;
  /** @param {string} value @param {string} label */
  const figure = (value, label) => html("span", {}, html("b", {}, value), label);
  const byKind = Object.entries(kinds).map(([kind, { tried, total }]) => figure(`${tried}/${total}`, kind));
  const about = [
    "The operands, bounds, arms, early exits and entries that tests try, wherever they stand.",
    flaky + unstable > 0 && `Counted as untried: ${flaky} tried only by flaky tests, ${unstable} only in some reruns.`,
    doubtful + ignored > 0 && `Not counted: ${doubtful} doubtful, ${ignored} ignored.`,
  ];
  return fill(section(report.diff ? "Case coverage of the changed lines" : "Case coverage", about.filter(Boolean).join(" "),
    html("span", { class: "figures" }, figure(caseFigure(report.cases), "cases tried"), byKind),
    html("span", { class: "meter" }, html("span", { class: "firm", style: `width:${(coverage ?? 0) * 100}%` }))), { class: "cases" }, []);
}

/** A Java test shows without its module and package. @param {string | null | undefined} test */
const testName = (test) => test && html("code", { class: "test", title: test }, test.replace(/^[^#]*[.:](?=[^.:#]*#)/, ""));

/** @param {Gate} gate */
function gateCard({ holds, head, details, steps }) {
  const rows = steps.length > 0 &&
    table(["Where", "What a test must do", "Start from"], steps, (it) => [link(it.path, it.line), quoted(it.action), testName(it.nearest_test)], 5);
  return html("div", { class: holds ? "gate" : "gate fails" }, html("b", {}, holds ? "✓ " : "✗ ", head), bullets(details), rows);
}

function uncountedSection() {
  const { doubtful, ignoredCases } = report;
  return doubtful.length + ignoredCases.length > 0 && wide(section("Cases that aren't counted",
    "A doubtful case can't happen, or trying it could show nothing. An ignored one has a comment that sets it aside.",
    folded("Doubtful", doubtful,
      table(["Where", "Case", "Reason"], doubtful, (it) => [link(it.path, it.line), quoted(it.message), quoted(it.doubt ?? "")], 50)),
    folded("Ignored", ignoredCases,
      table(["Where", "Case", "Reason"], ignoredCases, (it) => [link(it.path, it.line), quoted(it.action), quoted(it.reason)], 50))));
}

/** The state of a line that has cases, and nothing that a criterion counts. @param {LineCase[]} cases */
function stateByCases(cases) {
  const has = (/** @type {string} */ state) => cases.some((it) => it[1] === state);
  if (has("untried")) return has("tried") ? "partial" : "uncovered";
  return ["unstable", "flaky"].find(has);
}

/** As in "✓3 ✗1", for the end of a line of source. @param {LineCase[]} cases */
function caseTally(cases) {
  const counts = Object.entries(CASE_STATES).map(([state, [sign]]) => ({ sign, count: cases.filter((it) => it[1] === state).length }));
  return counts.filter(({ count }) => count > 0).map(({ sign, count }) => sign + count).join(" ");
}

/** @param {LineCase[]} cases */
function caseList(cases) {
  const items = cases.map(([, state, action, reason]) =>
    html("li", {}, html("b", {}, `${CASE_STATES[state].join(" ")}: `), quoted(action), reason ? quoted(` (${reason})`) : []));
  return items.length > 0 && html("div", {}, html("p", {}, `${counted(items.length, "case")}:`), html("ul", { class: "case-list" }, items));
}
