// Places a flowchart as the source is written: one node to a row, indented as its statement is.
// An edge to the next row goes straight down. One that passes only deeper rows goes down beside them, on their left.
// Any other goes round by a lane on the right. So no edge crosses a node.

export const LINE_HEIGHT = 18;
/** The room on the left for line numbers. */
export const GUTTER = 38;
const [ROW_GAP, PADDING, TOP] = [24, 3, 8];
const LEAST_INDENT = 56;
/** How far from its left side a node's edges go down. */
const SPINE = 18;
const [PORT_GAP, LANE_GAP, STUB] = [15, 12, 22];

/** @typedef {{ from: number, to: number | null, labelWidth: number }} Link */
/** @typedef {{ depth: number, lines: number, width: number }} NodeSize */
/** @typedef {{ x: number, y: number, width: number, height: number }} Box */
/** @typedef {{ points: number[][], label: number[] }} Route The label starts at its point. */

/** @param {Link} link @param {NodeSize[]} nodes */
function kindOf({ from, to }, nodes) {
  if (to === null) return "stub";
  if (to === from + 1) return "down";
  return to > from && nodes.slice(from + 1, to).every(({ depth }) => depth > nodes[from].depth) ? "spine" : "lane";
}

/** A pair of nodes has room for only one edge that goes down. @param {Link[]} links @param {NodeSize[]} nodes */
function kindsOf(links, nodes) {
  const taken = new Set();
  return links.map((link) => {
    const kind = kindOf(link, nodes);
    const isTaken = taken.has(`${link.from} ${link.to}`);
    taken.add(`${link.from} ${link.to}`);
    return isTaken && kind !== "stub" ? "lane" : kind;
  });
}

/**
 * @param {NodeSize[]} nodes
 * @param {Link[]} links
 * @returns {{ boxes: Box[], routes: Route[], width: number, height: number }}
 */
export function layOut(nodes, links) {
  const kinds = kindsOf(links, nodes);
  const passesBody = (/** @type {Link} */ { from, to }, /** @type {number} */ index) => kinds[index] === "spine" && nodes[to ?? 0].depth <= nodes[from].depth;
  const indent = Math.max(LEAST_INDENT, ...links.filter(passesBody).map(({ labelWidth }) => labelWidth + 14));

  // A node's right side has a port for each edge that leaves there, below one for all that arrive.
  /** @type {(number | "arriving")[][]} */
  const ports = nodes.map(() => []);
  links.forEach(({ to }, index) => kinds[index] === "lane" && to !== null && (ports[to] = ["arriving"]));
  links.forEach(({ from }, index) => ["lane", "stub"].includes(kinds[index]) && ports[from].push(index));

  let bottom = TOP;
  const boxes = nodes.map(({ depth, lines, width }, index) => {
    const height = Math.max(lines * LINE_HEIGHT, ports[index].length * PORT_GAP) + 2 * PADDING;
    const box = { x: GUTTER + depth * indent, y: bottom, width, height };
    bottom += height + ROW_GAP;
    return box;
  });
  const downX = (/** @type {Link} */ { from, to }, /** @type {number} */ index) =>
    SPINE + (kinds[index] === "down" ? Math.max(boxes[from].x, boxes[to ?? 0].x) : boxes[from].x);
  links.forEach((link, index) => {
    if (kinds[index] !== "down" && !passesBody(link, index)) return;
    for (const box of [boxes[link.from], boxes[link.to ?? 0]]) box.width = Math.max(box.width, downX(link, index) + SPINE - box.x);
  });

  const portOf = (/** @type {number} */ node, /** @type {number | "arriving"} */ port) => {
    const { x, y, width, height } = boxes[node];
    return [x + width, y + height / 2 + (ports[node].indexOf(port) - (ports[node].length - 1) / 2) * PORT_GAP];
  };
  /** How far right each row reaches, with its labels. */
  const reaches = boxes.map(({ x, width }) => x + width);
  links.forEach((link, index) => {
    const start = kinds[index] === "lane" || kinds[index] === "stub" ? portOf(link.from, index)[0] + STUB : downX(link, index);
    reaches[link.from] = Math.max(reaches[link.from], start + link.labelWidth + 6);
  });
  const lanes = lanesOf(links, kinds, reaches);

  const routes = links.map((link, index) => {
    const [from, to, x] = [boxes[link.from], boxes[link.to ?? 0], downX(link, index)];
    const below = from.y + from.height;
    if (kinds[index] === "down" || passesBody(link, index)) return { points: [[x, below], [x, to.y]], label: [x + 6, below + ROW_GAP / 2 - 2] };
    if (kinds[index] === "spine") {
      const middle = to.y + to.height / 2;
      return { points: [[x, below], [x, middle], [to.x, middle]], label: [x + 6, to.y - 8] };
    }
    const [startX, startY] = portOf(link.from, index);
    if (kinds[index] === "stub") return { points: [[startX, startY], [startX + STUB, startY]], label: [startX + STUB + 4, startY] };
    const end = portOf(link.to ?? 0, "arriving");
    return { points: [[startX, startY], [lanes[index], startY], [lanes[index], end[1]], end], label: [startX + 12, startY] };
  });
  return { boxes, routes, width: Math.max(...reaches) + LANE_GAP, height: bottom - ROW_GAP + TOP };
}

/**
 * The x of each link's lane. Those that reach one node from one side share a lane, and a longer lane goes outside a shorter.
 * @param {Link[]} links @param {string[]} kinds @param {number[]} reaches It is raised to take in the lanes.
 */
function lanesOf(links, kinds, reaches) {
  /** @type {Map<string, { first: number, last: number, x: number }>} */
  const lanes = new Map();
  const own = links.map(({ from, to }, index) => {
    if (kinds[index] !== "lane" || to === null) return undefined;
    const key = `${to} ${from < to}`;
    const lane = lanes.get(key) ?? { first: to, last: to, x: 0 };
    lanes.set(key, Object.assign(lane, { first: Math.min(lane.first, from), last: Math.max(lane.last, from) }));
    return lane;
  });
  for (const lane of [...lanes.values()].sort((a, b) => a.last - a.first - (b.last - b.first))) {
    lane.x = Math.max(...reaches.slice(lane.first, lane.last + 1)) + LANE_GAP;
    reaches.fill(lane.x, lane.first, lane.last + 1);
  }
  return own.map((lane) => lane?.x ?? 0);
}
