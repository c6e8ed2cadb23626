// The timeline panel: lays out lanes and signals, and fetches and draws those that are on screen.

import { goTo, needValues } from "./actions.js";
import { color, onResize, prepare, shade, stepUnder } from "./canvas.js";
import { byId, drag, grouped, toast } from "./dom.js";
import { causeLanes, drawCauses } from "./draw-causes.js";
import { DEEPEST_CALLS, callsHeight, drawLane, forgetDepths, pointedAt } from "./draw-lanes.js";
import { MEANINGS, drawSignal } from "./draw-signals.js";
import { drawCursors, drawGrid, drawOverview, drawRuler } from "./draw-time.js";
import { ask, model, on, soon, wholeRun } from "./model.js";
import { Pictures, columnAround } from "./pictures.js";
import { addSignal, defaultRows, openRows, select } from "./rows.js";
import { entry, lastAtOrBefore } from "./sorted.js";
import { showLabels, showValues } from "./wave-labels.js";
import { panByDrag, scrubByDrag, zoomByWheel } from "./wave-pointer.js";

const ROW_HEIGHT = 25;
const PLOT_HEIGHT = 35;
const MOST_ROWS_DRAWN_TALL = 5;
const MOST_ROWS_FOR_A_CALL = 12;
const MOST_THREAD_LANES = 8;
/** Shares of the panel's height: what calls are squeezed into, and what lanes may take and still not scroll. */
const [CALLS_SHARE, PINNED_SHARE] = [0.28, 0.5];
/** Rows are fetched by pages of this height, so that a little scrolling asks for nothing. */
const PAGE_HEIGHT = 300;
const OVERVIEW_COLUMNS = 500;
const [NARROWEST_NAMES, WIDEST_NAMES_SHARE, KEY_STRIDE] = [120, 0.7, 24];
const HINT = model.run.counted ? "Time runs left to right. Click to go there, scroll to zoom." : "Each column is one stop of the debugger.";

const [canvas, ruler, overview] = ["wave-canvas", "ruler", "overview"].map((id) => byId(id, HTMLCanvasElement));
const scroller = byId("wave-scroll");
const pictures = new Pictures(draw);
const overviews = new Pictures(draw);
/** @type {Placed[]} */
let layout = [];
/** The lanes of the latest picture that showed the whole run. @type {Lanes | null | undefined} */
let wholeLanes;
/** @type {Strip} */
let surface;
let followedGroup = "";
let pinnedHeight = 0;
/** @type {Explained | undefined} */
let revealed;
/** Those that a picture has shown. One that runs only library code gets no lane. */
const threadsSeen = new Set(["0"]);

/** With many threads, only those that run in the view have a lane. @returns {Lane[]} */
function lanes() {
  const [{ threads, tests, throws, prints }, seen] = [model.run, pictures.latest?.lanes?.threads];
  Object.keys(seen ?? {}).forEach((thread) => threadsSeen.add(thread));
  const all = Object.keys(threads).filter((thread) => threadsSeen.has(thread));
  const shown = all.length > MOST_THREAD_LANES ? all.filter((thread) => seen?.[thread]?.running.length) : all;
  /** @type {(Lane | false)[]} */
  const wanted = [
    tests.length > 0 && { lane: "tests" },
    ...shown.map((thread) => ({ lane: /** @type {const} */ ("calls"), thread, isCut: seen?.[thread]?.calls.length === DEEPEST_CALLS })),
    throws && { lane: "throws" },
    prints && { lane: "output" },
  ];
  return wanted.filter((lane) => lane !== false);
}

/** @param {Placed["item"]} item @param {number} threads */
function heightOf(item, threads) {
  if ("thread" in item) return callsHeight(item.thread, pictures.latest?.lanes, (CALLS_SHARE * scroller.clientHeight) / threads);
  if (!("plot" in item && item.plot)) return ROW_HEIGHT;
  return model.rows.length <= MOST_ROWS_DRAWN_TALL ? 2 * PLOT_HEIGHT : PLOT_HEIGHT;
}

/** @param {boolean} isForced Otherwise the labels are rebuilt only if a lane has come, gone or grown. */
function arrange(isForced) {
  const above = lanes();
  const threads = above.filter(({ lane }) => lane === "calls").length;
  const lanesHeight = above.reduce((sum, lane) => sum + heightOf(lane, threads), 0);
  pinnedHeight = lanesHeight <= PINNED_SHARE * scroller.clientHeight ? lanesHeight : 0;
  scroller.style.scrollPaddingTop = `${pinnedHeight}px`;
  let bottom = 0;
  const next = [...above, ...causeLanes(), ...openRows()].map((item) => {
    const [top, height] = [bottom, heightOf(item, threads)];
    bottom += height;
    return { item, top, height, isPinned: top < pinnedHeight };
  });
  if (!isForced && JSON.stringify(next) === JSON.stringify(layout)) return;
  layout = next;
  showLabels(layout);
}

/** @param {number} from @param {number} to */
const between = (from, to) => layout.filter(({ top, height }) => top + height > from && top < to);

function fetchVisible() {
  const [first, last] = [Math.floor(scroller.scrollTop / PAGE_HEIGHT), Math.ceil((scroller.scrollTop + surface.height) / PAGE_HEIGHT)];
  const signals = [...new Set(between(first * PAGE_HEIGHT, last * PAGE_HEIGHT).flatMap(({ item }) => ("signal" in item && item.signal) || []))];
  pictures.want(model.view, { signals, columns: surface.width, lanes: true, library: model.showsLibrary });
  needValues("waves", signals);
}

/** @param {Placed} placed @returns {Strip} */
const stripOf = ({ top, height, isPinned }) => ({ ...surface, top: isPinned ? top : top - scroller.scrollTop, height });

/** @param {Placed} placed */
function drawRow(placed) {
  const [{ item }, strip, picture] = [placed, stripOf(placed), pictures.latest];
  if (picture?.lanes && "lane" in item && item.lane !== "cause") drawLane(strip, item, picture.lanes);
  if (picture && "signal" in item && item.signal) drawSignal(strip, picture, { ...item, signal: item.signal }, model.signals.get(item.signal)?.kind);
  if (item === model.selected) shade(strip, color("accent"), 0.07, 0, strip.top, strip.width, strip.height);
}

function draw() {
  const [picture, whole] = [pictures.latest, wholeRun()];
  arrange(false);
  followFunction();
  byId("waves").style.setProperty("--scrollbar", `${scroller.offsetWidth - scroller.clientWidth}px`);
  surface = prepare(canvas, model.view);
  if (surface.width === 0) return;
  fetchVisible();
  drawGrid(surface);
  between(scroller.scrollTop + pinnedHeight, scroller.scrollTop + surface.height).forEach(drawRow);
  surface.pen.clearRect(0, 0, surface.width, pinnedHeight);
  drawGrid({ ...surface, height: pinnedHeight });
  between(0, pinnedHeight).forEach(drawRow);
  drawCursors(surface);
  drawCauses(surface, layout, scroller.scrollTop, pinnedHeight);
  drawRuler(prepare(ruler, model.view));
  if (picture?.from === whole.from && picture.to + 1 === whole.to) wholeLanes = picture.lanes;
  // The page may have opened on a part of the run.
  else if (picture && !wholeLanes && model.status.program === "ended") overviews.want(whole, { signals: [], columns: OVERVIEW_COLUMNS, lanes: true });
  drawOverview(prepare(overview, whole), wholeLanes ?? overviews.latest?.lanes);
  Object.assign(overview, { ariaValueMin: whole.from, ariaValueMax: whole.to - 1, ariaValueNow: model.cursor.step });
  byId("detail").textContent = picture?.provisional ? "Sketch from samples; detail follows…" : HINT;
  if (picture) canvas.dataset.shows = `${picture.from}-${picture.to} ${picture.provisional ? "sketch" : "exact"}`;
}

/**
 * When the cursor enters another function, brings its rows into view, unless the pointer is at work here,
 * or the user has picked a row, or that would scroll the lanes or an explanation away.
 */
function followFunction() {
  if (!pictures.latest || pinnedHeight === 0 || (model.tab === "explain" && model.explained)) return;
  const frame = model.cursor.frames.find(({ hidden }) => !hidden);
  const group = (model.cursor.thread === 0 ? "" : `${model.run.threads[model.cursor.thread]}/`) + (frame?.name ?? "");
  const heading = layout.find(({ item }) => "group" in item && item.group === group);
  if (group !== followedGroup && heading && !model.selected && !byId("wave-body").matches(":hover")) {
    const end = layout.find(({ item, top }) => "group" in item && top > heading.top)?.top ?? scroller.scrollHeight;
    const isInView = heading.top >= scroller.scrollTop + pinnedHeight && end <= scroller.scrollTop + scroller.clientHeight;
    if (!isInView) scroller.scrollTop = end <= scroller.clientHeight ? 0 : heading.top - pinnedHeight;
  }
  followedGroup = group;
}

/**
 * What is under the pointer. Where a pixel covers many steps, its step is the one that the picture is true of.
 * @param {PointerEvent} event
 * @returns {{ step: number, text?: string, row?: SignalRow, group?: string }}
 */
function pointed(event) {
  const [y, picture] = [event.clientY - canvas.getBoundingClientRect().top, pictures.latest];
  const down = y < pinnedHeight ? y : y + scroller.scrollTop;
  const [step, [placed]] = [stepUnder(event, canvas, model.view), between(down, down + 0.01)];
  if (!placed || !picture || "group" in placed.item) return { step };
  const { item } = placed;
  const column = columnAround(picture, step);
  if ("lane" in item && item.lane !== "cause") {
    const at = item.lane === "calls" ? column?.[0] : step;
    return { step, ...(at !== undefined && picture.lanes && pointedAt(stripOf(placed), item, picture.lanes, at, y)) };
  }
  const segments = entry(picture.rows, item.signal ?? "") ?? [];
  const segment = column && segments[lastAtOrBefore(segments, column[1])];
  const meaning = segment && MEANINGS[segment[1]];
  return { step: column?.[1] ?? step, row: "lane" in item ? undefined : item, text: segment && item.signal + (meaning ? `: ${meaning}` : ` = ${segment[2]}`) };
}

/** Scrolls to a function's rows, and adds them if it has none. @param {string} group */
function showGroup(group) {
  const variables = model.run.signals.filter((info) => info.group === group && !info.parent);
  if (!model.rows.some((row) => "group" in row && row.group === group)) {
    variables.slice(0, MOST_ROWS_FOR_A_CALL).forEach(({ name }) => addSignal(name));
    select(undefined);
    arrange(true);
  }
  const heading = layout.find(({ item }) => "group" in item && item.group === group);
  if (heading) scroller.scrollTop = heading.top - pinnedHeight;
}

/** Scrolls to the lanes of a new explanation. */
function showCauseLanes() {
  if (model.explained === revealed) return;
  revealed = model.explained;
  const first = layout.find(({ item }) => "lane" in item && item.lane === "cause");
  if (first) scroller.scrollTop = first.top - pinnedHeight;
}

/** Goes to the selected signal's next or previous change. @param {boolean} backward */
export async function goToChange(backward) {
  const row = model.selected;
  if (!row || "group" in row) return toast("Click a variable's row first, to say whose changes to go to.");
  const step = await ask("nearest_change", { signal: row.signal, step: model.cursor.step, backward });
  const subject = entry(model.values, row.signal)?.segment[2].includes("…") ? `The start of ${row.signal}` : row.signal;
  if (step === null) toast(`${subject} does not change ${backward ? "before" : "after"} this step.`);
  else await goTo(step);
}

function startNameSplitter() {
  const splitter = byId("name-splitter");
  const resize = (/** @type {number} */ width) =>
    byId("waves").style.setProperty("--label-width", `${Math.max(NARROWEST_NAMES, Math.min(WIDEST_NAMES_SHARE * scroller.clientWidth, width))}px`);
  splitter.addEventListener("pointerdown", (press) => drag(press, ({ clientX }) => resize(clientX - scroller.getBoundingClientRect().left)));
  splitter.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!way) return;
    event.preventDefault();
    resize(canvas.offsetLeft + way * KEY_STRIDE);
  });
}

export function startWaves() {
  startNameSplitter();
  on(["run", "picked"], () => {
    const fresh = defaultRows();
    if (!model.hasOwnRows && JSON.stringify(fresh) !== JSON.stringify(model.rows)) model.rows = fresh;
    if (model.selected && !model.rows.includes(model.selected)) select(undefined);
    if (pictures.latest) pictures.refresh();
    arrange(true);
  });
  on(["rows"], () => arrange(true));
  on(["cursor"], showValues);
  on(["run", "status", "cursor", "view", "rows", "markers", "hits", "theme", "library", "causes", "tab"], draw);
  on(["causes"], showCauseLanes);
  on(["library"], forgetDepths);
  onResize(canvas, draw);
  scroller.addEventListener("scroll", () => soon(draw));
  [canvas, ruler].forEach(zoomByWheel);
  scrubByDrag(ruler, () => model.view);
  scrubByDrag(overview, wholeRun);
  panByDrag(canvas, scroller, {
    click(event) {
      const { step, row, group } = pointed(event);
      if (group) showGroup(group);
      if (row) select(row);
      goTo(step);
    },
    describe(event) {
      const { step, text } = pointed(event);
      return [`Step ${grouped(Math.floor(step))}`, text].filter(Boolean).join("\n");
    },
  });
}
