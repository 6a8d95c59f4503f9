// The first view, and the way between it and the sources.

/** @param {string} criterion @param {boolean} checked */
function pairCard(criterion, checked) {
  const { covered, total, coverage, firm, fragility } = report.criteria[criterion];
  /** @param {Fraction} value @param {string} label */
  const figure = (value, label) => html("span", {}, html("b", {}, percent(value)), label);
  /** @param {string} kind @param {number} share */
  const part = (kind, share) => html("span", { class: kind, style: `width:${share * 100}%` });
  const others = Object.entries(fragility).filter(([index]) => index !== report.index);
  return html("label", { class: "pair" },
    html("input", { type: "radio", name: "criterion", value: criterion, ...(checked && { checked: "" }) }),
    html("b", {}, criterion === "mcdc" ? "MC/DC" : criterion),
    html("small", {}, total ? ` ${covered.toLocaleString("en")} of ${total.toLocaleString("en")}` : " no elements"),
    html("span", { class: "figures" }, figure(coverage, "coverage"), figure(fragility[report.index], "fragility"), figure(firm, "firm")),
    html("span", { class: "meter" }, part("firm", firm ?? 0), part("lost", (coverage ?? 0) - (firm ?? 0))),
    html("small", {}, others.map(([index, value]) => `${index} ${percent(value)}`).join(", ")));
}

/** @param {Figures} figures */
function lossSection({ variants }) {
  const most = Math.max(1e-9, ...Object.values(variants).map(({ loss }) => loss ?? 0));
  const rows = table(["=Rule", "#Loss", "", "#Covered", "#Sites", "=Engine"], report.rules, ({ name, engine, sites }) => {
    const { loss, covered, total } = variants[name];
    const bar = html("span", { class: "bar", style: `width:${(100 * Math.max(loss ?? 0, 0)) / most}%` });
    return [name, percent(loss), bar, `${covered}/${total}`, `${sites.rewritten}/${sites.found}`, engine];
  }, Infinity);
  return section("Loss by rule", "The coverage that goes when a rule rewrites the code and the tests stay as they are. Sites are those rewritten, of those found.", rows);
}

/** @param {string} title @param {string} about @param {Finding[]} findings */
function findingsSection(title, about, findings) {
  const rows = table(["Where", "Case", "Start from", "=Rule"], findings,
    (it) => [link(it.path, it.line), quoted(it.message), testName(it.nearest_test), it.rule]);
  return wide(section(title, about, findings.length > 0 ? rows : html("p", {}, "None.")));
}

/** @param {string} criterion */
function filesSection(criterion) {
  const files = report.files.map(({ path, criteria, cases }) => ({ path, cases, ...criteria[criterion] }))
    .filter(({ total, cases }) => total > 0 || cases?.total);
  /** @param {FileFigures & {cases: CaseCount | null}} file */
  const lacking = ({ total, firm, cases }) => total * (1 - (firm ?? 1)) + (cases ? cases.total - cases.tried : 0);
  const rows = table(["File", "#Elements", "#Coverage", "#Fragility", "#Firm", "#Cases tried"], files.sort((a, b) => lacking(b) - lacking(a)),
    ({ path, total, coverage, fragility, firm, cases }) =>
      [link(path), total, percent(coverage), percent(fragility), percent(firm), cases ? caseFigure(cases) : "–"]);
  return wide(section("Files", "Those with the most untried cases and elements that aren't firmly covered come first.", rows));
}

/** @param {string} criterion */
function trendSection(criterion) {
  const runs = report.trend.filter((run) => run.criteria[criterion]?.coverage != null);
  if (runs.length < 2) return section("Trend", "It is drawn once the history holds two runs with these rules and this choice of files.");
  /** A run may lack a figure, as the first release's lack case coverage.
   * @param {string} label @param {(figures: Figures, cases: Fraction) => Fraction} of */
  const series = (label, of) => {
    const points = runs.flatMap((run, at) => {
      const value = of(/** @type {Figures} */ (run.criteria[criterion]), run.cases);
      return value == null ? [] : [[at, value]];
    });
    return points.length > 0 ? [{ label: `${label} ${percent(points[0][1])} → ${percent(points.at(-1)?.[1])}`, points }] : [];
  };
  /** @param {number} at */
  const name = (at) => {
    const { time, commit } = runs[at];
    return time ? new Date(time * 1000).toISOString().slice(5, 10) + (commit ? ` ${commit.slice(0, 7)}` : "") : "this run";
  };
  const across = countAxis("run", runs.length - 1);
  across.ticks = across.ticks.map(([at]) => [at, name(at)]);
  const all = [
    series("firm", (it) => it.firm),
    series("fragility", (it) => it.fragility[report.index]),
    series("coverage", (it) => it.coverage),
    series("cases", (_, cases) => cases),
  ].flat();
  return section("Trend", `The last ${runs.length} runs with these rules and this choice of files.`, lineChart(all, across, shareAxis("share")));
}

function repairSections() {
  if (!report.repair) return [];
  const { order, strategies, for_gates: forGates } = report.repair;
  const lead = forGates > 0 ? `, with the ${forGates} that the failing gates need at the top` : "";
  const evidence = new Map(report.tests.map((test) => [test.id, test.evidence.join("; ")]));
  const curves = strategies.map(({ name, aucec, curve }) => ({ label: `${name} (AUCEC ${aucec.toFixed(2)})`, points: curve }));
  return [
    wide(section("Flaky tests", `In the order to repair them${lead}. The gain is the statements that then turn robust.`,
      table(["Test", "#Gain", "Evidence"], order, ({ test, gain }) => [html("code", {}, test), gain, evidence.get(test)]))),
    curves.length > 0 && section("Alberg curves", "How soon each order of repair makes the flakily covered statements robust. Higher is better.",
      lineChart(curves, shareAxis("flaky tests repaired"), shareAxis("turned robust"))),
  ];
}

function discoverySection() {
  const last = report.discovery.at(-1);
  return last && section("Discovery of failures", "While this still climbs, more executions will probably show failures of a new kind.",
    lineChart([{ label: `${counted(last[1], "failure cluster")} in ${counted(last[0], "execution")}`, points: [[0, 0], ...report.discovery] }],
      countAxis("executions", last[0]), countAxis("failure clusters", last[1])));
}

function remarksSection() {
  const { remarks, setAside, unmeasured, unbuilt, unbuiltFiles, generated, ignored } = report;
  /** @param {LeftOut[]} parts */
  const linesTable = (parts) => table(["Where", "#Lines"], parts, (it) => [link(it.path, it.line), it.last_line - it.line + 1], 50);
  return remarks.length + unbuilt.length > 0 && wide(section("Remarks", "What qualifies the figures, and what they leave out.",
    html("ul", {}, remarks.map(({ head, details }) => html("li", {}, quoted(head), bullets(details)))),
    folded("Sites not rewritten", setAside,
      table(["Where", "=Rule", "=Fate", "Reason"], setAside, (it) => [link(it.path, it.line), it.rule, it.fate, quoted(it.reason)], 50)),
    folded("Set aside by comments", ignored,
      table(["Where", "=What", "#Statements", "#Cases", "Reason"], ignored,
        (it) => [link(it.path, it.line), it.kind, it.statements, it.cases, quoted(it.reason)], 50)),
    folded("Sources that aren't compiled", unbuiltFiles, table(["File"], unbuiltFiles, (path) => [path], 50)),
    folded(`${report.diff ? "Changed code" : "Code"} that this build leaves out`, unbuilt, linesTable(unbuilt)),
    folded("Generated code", generated, linesTable(generated)),
    folded("Unmeasured code", unmeasured,
      table(["Where", "#Lines", "Reason"], unmeasured, (it) => [link(it.path, it.line), it.lines, quoted(it.reason)], 50))));
}

/** @param {string} criterion */
function cards(criterion) {
  const figures = report.criteria[criterion];
  const any = figures.total > 0;
  return html("div", { class: "grid" },
    lossSection(figures),
    section("Treemap", "Each file's area is its number of elements.", any ? treemap(criterion) : []),
    findingsSection("Findings", "Cases that no test tries, though plain coverage shows no gap there. The most useful come first.", report.findings),
    report.flakilyTried.length > 0 && findingsSection("Tried only by flaky tests", "These would be findings without them.", report.flakilyTried),
    section("Scope and reliability", "Which kinds of test cover the elements, and whether it takes a flaky one.", any && sankey(figures)),
    trendSection(criterion),
    repairSections(),
    discoverySection(),
    filesSection(criterion),
    uncountedSection(),
    remarksSection());
}

function overview() {
  const first = report.criteria.decision?.total ? "decision" : report.chosen[0];
  const about = `Fragility is the ${report.index} index; firm is what survives every rewrite and flaky tests. The charts show the criterion that you choose.`;
  const pairs = html("fieldset", { class: "pairs" }, html("legend", { class: "quiet" }, about), report.chosen.map((name) => pairCard(name, name === first)));
  const view = html("div", {}, html("h1", { tabindex: -1 }, "Firm coverage"), html("p", {}, report.headline),
    report.gates.map(gateCard), casesCard(), pairs, cards(first));
  pairs.addEventListener("change", ({ target }) => view.lastChild?.replaceWith(cards(/** @type {HTMLInputElement} */ (target).value)));
  return view;
}

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const home = main.appendChild(overview());
/** The link that led away from the overview, to come back to. @type {Element | null} */
let cameFrom = null;

function route() {
  const [, file, line] = (/^#file-(\d+)(?:-(\d+))?$/.exec(location.hash) ?? []).map(Number);
  if (!home.hidden) cameFrom = document.activeElement;
  home.nextElementSibling?.remove();
  home.hidden = file < report.files.length;
  document.title = home.hidden ? report.files[file].path : "Firm coverage";
  if (!home.hidden) return cameFrom instanceof HTMLElement && cameFrom.focus();
  const { view, goTo } = sourceView(file);
  main.append(view);
  scrollTo(0, 0);
  return line ? goTo(line) : view.querySelector("h1")?.focus();
}
addEventListener("hashchange", route);
route();
