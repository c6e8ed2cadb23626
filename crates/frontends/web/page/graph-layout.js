// Places the boxes of the Objects view. A tree hangs from its root, and anything else stands to the right of what first
// points at it, so a list is a row. A box keeps its place from step to step for as long as no two would overlap.

const [ACROSS, DOWN, LEVEL_GAP, SIBLING_GAP, MARGIN] = [44, 10, 14, 10, 10];
/** Up to this many levels, a binary tree leaves room for every node that it could have, so that none moves as it fills. */
const MOST_LEVELS_WITH_ROOM = 5;
const MOST_KEPT = 2000;

/**
 * @typedef {object} Shape
 * @property {string} id
 * @property {number} width
 * @property {number} height
 * @property {Shape[]} beside What stands to its right.
 * @property {(Shape | undefined)[] | undefined} below In a tree, its children. A binary tree's has two, either of which may be missing.
 */
/** @typedef {{ x: number, y: number }} Place */

/** Where each box was last, and whether it was linked to any other then. @type {Map<string, Place & { isLinked: boolean }>} */
let kept = new Map();

export const forgetPlaces = () => kept.clear();

/** @param {Shape} shape */
const childrenOf = (shape) => (shape.below ?? []).filter((child) => child !== undefined);

/** @param {Shape} shape @returns {Shape[]} */
const treeOf = (shape) => [shape, ...childrenOf(shape).flatMap(treeOf)];

/** @param {Shape} shape @returns {number} */
const levelsOf = (shape) => 1 + Math.max(0, ...childrenOf(shape).map(levelsOf));

/** Places a tree, and returns the corner after it. @param {Shape} root @param {Place} corner @param {Map<Shape, Place>} places */
function placeTree(root, corner, places) {
  const nodes = treeOf(root);
  const pitch = Math.max(...nodes.map(({ width }) => width)) + SIBLING_GAP;
  const rise = Math.max(...nodes.map(({ height }) => height)) + LEVEL_GAP;
  const levels = levelsOf(root);
  const put = (/** @type {Shape} */ shape, /** @type {number} */ column, /** @type {number} */ level) => places.set(shape, { x: corner.x + column * pitch, y: corner.y + level * rise });
  let columns = 0;
  if (levels <= MOST_LEVELS_WITH_ROOM && nodes.every(({ below }) => below?.length === 2)) {
    columns = 2 ** (Math.max(levels, 3) - 1);
    const spread = (/** @type {Shape} */ shape, /** @type {number} */ first, /** @type {number} */ count, /** @type {number} */ level) => {
      put(shape, first + (count - 1) / 2, level);
      shape.below?.forEach((child, side) => child && spread(child, first + (side * count) / 2, count / 2, level + 1));
    };
    spread(root, 0, columns, 0);
  } else {
    /** A parent stands over the middle of its children, where a missing one takes half a column. @type {(shape: Shape, level: number) => void} */
    const pack = (shape, level) => {
      const first = columns;
      if (childrenOf(shape).length === 0) columns += 1;
      else shape.below?.forEach((child) => (child ? pack(child, level + 1) : (columns += 0.5)));
      put(shape, (first + columns - 1) / 2, level);
    };
    pack(root, 0);
  }
  return { x: corner.x + columns * pitch, y: corner.y + levels * rise - LEVEL_GAP };
}

/** Places a box and all that hangs from it, and returns the height at which that ends. @param {Shape} shape @param {Place} corner @param {Map<Shape, Place>} places @returns {number} */
function placeAll(shape, corner, places) {
  places.set(shape, corner);
  const end = shape.below ? placeTree(shape, corner, places) : { x: corner.x + shape.width, y: corner.y + shape.height };
  let y = corner.y;
  for (const next of treeOf(shape).flatMap(({ beside }) => beside)) y = placeAll(next, { x: end.x + ACROSS, y }, places) + DOWN;
  return Math.max(end.y, y - DOWN);
}

/** @param {Map<Shape, Place>} places */
function isUsable(places) {
  const all = [...places];
  const overlap = (/** @type {[Shape, Place]} */ [a, at], /** @type {[Shape, Place]} */ [b, other]) =>
    at.x < other.x + b.width && other.x < at.x + a.width && at.y < other.y + b.height && other.y < at.y + a.height;
  return all.every((one, index) => one[1].x >= 0 && one[1].y >= 0 && !all.slice(0, index).some((other) => overlap(one, other)));
}

/** The places of the last step. A new box is where `fresh` has it, as seen from its parent. @param {Shape[]} roots @param {Map<Shape, Place>} fresh */
function placesAsBefore(roots, fresh) {
  /** @type {Map<Shape, Place>} */
  const places = new Map();
  const freshOf = (/** @type {Shape} */ shape) => fresh.get(shape) ?? { x: 0, y: 0 };
  /** @type {(shape: Shape, place: Place) => void} */
  const settle = (shape, place) => {
    places.set(shape, place);
    const moved = (/** @type {Shape} */ child) => ({ x: place.x + freshOf(child).x - freshOf(shape).x, y: place.y + freshOf(child).y - freshOf(shape).y });
    childrenOf(shape).forEach((child) => settle(child, moved(child)));
    for (const child of shape.beside) {
      const before = kept.get(child.id);
      settle(child, before?.isLinked && !child.below ? before : moved(child));
    }
  };
  const isKept = (/** @type {Shape} */ root) => !root.below && kept.has(root.id);
  for (const root of roots) settle(root, (isKept(root) && kept.get(root.id)) || freshOf(root));
  return places;
}

/** @param {Shape[]} roots */
export function layOut(roots) {
  /** @type {Map<Shape, Place>} */
  const fresh = new Map();
  let y = MARGIN;
  for (const root of roots) y = placeAll(root, { x: MARGIN, y }, fresh) + DOWN;
  const asBefore = placesAsBefore(roots, fresh);
  const places = isUsable(asBefore) ? asBefore : fresh;
  if (places === fresh || kept.size > MOST_KEPT) kept = new Map();
  for (const [shape, { x, y: top }] of places) {
    const isLinked = kept.get(shape.id)?.isLinked || !roots.includes(shape) || shape.beside.length > 0;
    kept.set(shape.id, { x, y: top, isLinked });
  }
  return places;
}
