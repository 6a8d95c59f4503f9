
// The treemap of files within their folders, after the paper's figure 3.

/**
 * @typedef {{path: string, statements: number, flaky: number, uncovered: number, lines: string[]}} FileCounts
 * @typedef {{name: string, path: string, statements: number, flaky: number, parts: Map<string, Part>, file?: FileCounts}} Part
 * @typedef {{most: number, name: string, label: string}} Shade
 */

const HEADING_HEIGHT = 18;

/** A folder that holds just one other, as Java's packages do, is joined with it. @param {FileCounts[]} files @returns {Part} */
function folderTree(files) {
  /** @param {string} name @param {string} path @returns {Part} */
  const emptyPart = (name, path) => ({ name, path, statements: 0, flaky: 0, parts: new Map() });
  const root = emptyPart("", "");
  for (const file of files) {
    const steps = file.path.split("/");
    const way = [root];
    for (const [depth, name] of steps.entries()) {
      const { parts } = way[depth];
      if (!parts.has(name)) parts.set(name, emptyPart(name, steps.slice(0, depth + 1).join("/")));
      way.push(parts.get(name));
    }
    way[steps.length].file = file;
    for (const part of way) {
      part.statements += file.statements;
      part.flaky += file.flaky;
    }
  }
  return joined(root);
}

/** @param {Part} folder @returns {Part} */
function joined(folder) {
  for (const [name, part] of folder.parts) folder.parts.set(name, joined(part));
  const [only] = folder.parts.values();
  if (folder.parts.size !== 1 || only.file) return folder;
  return { ...only, name: folder.name ? `${folder.name}/${only.name}` : only.name };
}

/**
 * Up to four classes of the counts from 1 to `most`. Each is wider than the one before, as a few hot spots dwarf the rest.
 * @param {number} most @returns {Shade[]}
 */
function shadesUpTo(most) {
  const shades = [];
  let least = 1;
  for (const step of [1, 2, 3, 4]) {
    const end = Math.round(most ** (step / 4));
    if (end >= least) shades.push({ most: end, name: `shade-${step}`, label: end === least ? `${end}` : `${least}–${end}` });
    least = end + 1;
  }
  return shades;
}

/** @param {Shade[]} shades @param {number} count */
const shadeOf = (shades, count) => shades.find(({ most }) => count <= most).name;

/** @param {string} title @param {{name: string, label: string}[]} shades */
function swatches(title, shades) {
  const items = shades.map(({ name, label }) => html("li", {}, html("span", { class: `swatch ${name}` }), label));
  return html("ul", { class: "legend" }, html("li", {}, title), items);
}

/** @param {Part} part */
const aboutPart = ({ path, flaky, statements }) => `${path}: ${flaky} of ${counted(statements, "statement")} flakily covered`;

/** @param {Box} box */
const placed = ({ x, y, width, height }) => `left:${x}px;top:${y}px;width:${width}px;height:${height}px`;

/** @param {Part} folder @param {Box} box */
function laidOut(folder, box) {
  const parts = [...folder.parts.values()].sort((one, other) => other.statements - one.statements);
  const boxes = squarify(parts.map((part) => part.statements), box);
  return parts.map((part, at) => ({ part, box: boxes[at] }));
}

/** The tiles of all files at or below `part`, and the outlines of its folders. @param {Part} part @param {Box} box @param {Shade[]} shades */
function tilesOf(part, box, shades) {
  if (part.file) {
    const hasRoom = box.width > 44 && box.height > 18;
    const count = part.flaky > 0 && box.height > 36 && html("div", {}, html("b", {}, part.flaky));
    const attributes = { class: `file ${shadeOf(shades, part.flaky)}`, style: placed(box), title: aboutPart(part) };
    return [html("div", attributes, hasRoom && [part.name.replace(/\.java$/, ""), count])];
  }
  const tiles = laidOut(part, box).flatMap((inner) => tilesOf(inner.part, inner.box, shades));
  return [...tiles, html("div", { class: "folder", style: placed(box) })];
}

/** A thick outline, and a heading that opens the folder. @param {Part} folder @param {Box} box @param {Shade[]} shades @param {() => void} open */
function moduleTiles(folder, box, shades, open) {
  const height = box.height > 2 * HEADING_HEIGHT && box.width > 30 ? HEADING_HEIGHT : 0;
  const tiles = tilesOf(folder, { ...box, y: box.y + height, height: box.height - height }, shades);
  tiles.push(html("div", { class: "folder top", style: placed(box) }));
  if (height > 0) {
    const attributes = { type: "button", style: placed({ ...box, height }), title: aboutPart(folder) };
    const heading = html("button", attributes, folder.flaky > 0 ? `${folder.name} · ${folder.flaky}` : folder.name);
    heading.addEventListener("click", open);
    tiles.push(heading);
  }
  return tiles;
}

/** The files with the most flakily covered statements come first. @param {FileCounts[]} files */
function moduleMap(files) {
  const shades = [{ most: 0, name: "shade-0", label: "none" }, ...shadesUpTo(files[0].flaky)];
  const trail = html("nav", { class: "trail", "aria-label": "Folder shown" });
  const map = html("div", { class: "modules" });
  const list = html("div", { class: "hot-spots" });
  /** From the project down to the folder that is shown. */
  let way = [folderTree(files)];

  function drawMap() {
    const box = { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight };
    map.replaceChildren();
    if (box.width === 0) return;
    for (const { part, box: inner } of laidOut(way.at(-1), box)) {
      const tiles = part.file ? tilesOf(part, inner, shades) : moduleTiles(part, inner, shades, () => go([...way, part]));
      fill(map, {}, [tiles]);
    }
  }

  function drawTrail() {
    trail.replaceChildren();
    for (const [depth, folder] of way.entries()) {
      const isShown = depth === way.length - 1;
      const step = html(isShown ? "b" : "button", { tabindex: isShown ? -1 : 0 }, folder.name || "Project");
      if (!isShown) step.addEventListener("click", () => go(way.slice(0, depth + 1)));
      fill(trail, {}, [depth > 0 && "/", step]);
    }
  }

  function drawList() {
    const { path } = way.at(-1);
    const prefix = path ? `${path}/` : "";
    const affected = files.filter((file) => file.flaky > 0 && file.path.startsWith(prefix));
    const cells = (file) => [html("code", {}, file.path.slice(prefix.length)), file.flaky, file.statements, file.lines.join(", ")];
    list.replaceChildren(affected.length > 0 ? table(["File", "#Flakily covered", "#Statements", "Lines"], affected, cells) : "");
  }

  /** @param {Part[]} newWay */
  function go(newWay) {
    way = newWay;
    drawTrail();
    drawMap();
    drawList();
    trail.lastElementChild.focus();
  }

  drawTrail();
  drawList();
  // It also draws the map for the first time, once that has a size.
  new ResizeObserver(drawMap).observe(map);
  return [trail, map, swatches("Flakily covered statements in the file:", shades), list];
}
