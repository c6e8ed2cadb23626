// The data that the page is given. `src/views` makes it.

type Kind = "number" | "boolean" | "text" | "word" | "object" | "unassigned" | "idle" | "unknown" | "busy";
/** It lasts until the next one. The text is exact; the extent is only a height to draw at. */
type Segment = [step: number, kind: Kind, text: string, extent: [number, number] | null];
/** A first step, and the step after the last. */
type Stretch = [from: number, to: number];
type Mark = [step: number, count: number, text: string];
type Call = [from: number, to: number, callee: number, isSeveral: boolean];
type Wait = [from: number, to: number, kind: "waiting" | "blocked" | "deadlocked", text: string];
type Effort = "quick" | "patient" | "exact";
type Side = "own" | "against";

interface ThreadLane { running: Stretch[]; calls: Call[][]; waits: Wait[] }
interface Lanes { threads: Record<string, ThreadLane>; functions: Record<string, string>; throws: Mark[]; output: Mark[] }
interface Picture {
  from: number;
  to: number;
  /** How many equal parts its steps are drawn in. */
  columns: number;
  provisional: boolean;
  /** What to ask for next, for a better picture of the same. */
  finer: Effort | null;
  rows: Record<string, Segment[]>;
  dimmed: Record<string, Stretch[]>;
  faults: Record<string, string>;
  lanes: Lanes | null;
}
interface PictureWanted { side?: Side; signals: string[]; from: number; to: number; columns: number; lanes: boolean; library?: boolean }

interface SignalInfo { name: string; group: string; label: string; parent: string | null; kind: Kind; indexed: boolean; size: number; changes_in_place: boolean }
interface Picked { signals: SignalInfo[]; ranked: boolean; test: string | null }
interface Failure { step: number; thrown: string; compared: [expected: string, actual: string] | null }
interface Test { name: string; from: number; to: number; outcome: "pass" | "fail" | "skipped" | null; failure: Failure | null }
interface Run {
  program: string;
  first: number;
  last: number;
  counted: boolean;
  ending: string | null;
  failed: boolean;
  failure: [step: number, thrown: string] | null;
  deadlocked: boolean;
  opened: number | null;
  throws: boolean;
  prints: boolean;
  has_library: boolean;
  signals: SignalInfo[];
  picked: Picked;
  sources: Record<string, string>;
  functions: string[];
  entry: string | null;
  threads: Record<string, string>;
  tests: Test[];
  against: string | null;
  compared: [string, string] | null;
}
interface SourceText { name: string; text: string | null; hits: Record<string, number> }
interface Status { version: number; moves: number; last: number; program: "running" | "waiting" | "paused" | "ended"; awaits_input: boolean; note: string | null; reads: string[] }

/** `shown` is the text with its objects' own descriptions, if any has one. */
interface Part { name: string; path: string; kind: Kind; text: string; shown?: string; written: number; object?: string; size: number; nameless?: true }
interface Variable extends Part { signal: string; global: boolean; line: number }
interface HeapObject { name: string; description: string | null; size: number; parts: Part[] }
interface Frame { name: string; function: number; depth: number; source: number; line: number | null; site: number | null; called: number; step: number | null; hidden: boolean; values: string }
interface OriginFrame { name: string | null; line: number | null; step: number | null; number: number }
interface Threads {
  all: [id: number, name: string, activity: string][];
  status: string;
  deadlocks: string[];
  origins: { heading: string; frames: OriginFrame[] }[];
}
interface Cursor {
  step: number;
  moment: number;
  midway: boolean;
  thread: number;
  threads: Threads;
  depth: number;
  /** An export lacks it. */
  frame_count?: number;
  frames: Frame[];
  variables: Variable[];
}
interface Reading { segment: Segment; dimmed: boolean; size: number | null; object?: string | null; keys?: string[] | null }
/** A variable that refers to an object, or is null. A global has depth 0. */
interface Pointer { depth: number; name: string; object: string | null }
interface Touches { written: [object: string, index: number][]; read: [written: number, index: number | null][] }
interface Breakpoint { id: number; file: string | null; line: number | null; condition: string | null; enabled: boolean }
interface ConsoleLine { kind: "error" | "notice" | "log" | "result"; text: string }
interface Look { cursor: Cursor; time: [brief: string, sentence: string] | null; values: Record<string, Reading>; breakpoints: Breakpoint[]; said: ConsoleLine[]; status: Status }

interface Piece { step: number; moment: number; stream: "stdout" | "stderr"; text: string }
interface Output { pieces: Piece[]; earlier: boolean; later: boolean }
interface StateMachine { states: string[]; transitions: { from: number; to: number; count: number; first: number }[] }
interface Hits { total: number; steps: number[]; places: number[] | null; unknown: [step: number | null, sentence: string] | null; caveat: string | null }

/** What one side does where it parts from the other. It has no value if it makes no such write. */
interface DivergencePoint { step: number; source: number | null; line: number | null; action: string; reads: Record<string, string> }
interface ComparedSide { title: string; last: number; signals: SignalInfo[]; divergence: DivergencePoint | null }
interface Comparison { same: boolean | null; sentence: string; doubts: string[]; sides: [ComparedSide, ComparedSide] }

interface ExecutionPoint { step: number | null; thread: string; file: string | null; line: number | null; function: string | null }
/** An export evaluates nothing, so it is also told `written`, `source` and `line`. */
type Subject =
  | { kind: "value"; path: string; written?: number }
  | { kind: "write"; path: string; written: number }
  | { kind: "statement" }
  | { kind: "absence"; location: string; source: number; line: number }
  | { kind: "output"; moment: number; line: number };
interface ChainedCause extends ExecutionPoint { id: number; parent: number | null; path: string; given_step?: number }
interface OutlineRow extends ExecutionPoint {
  id: number;
  parent: number | null;
  section: number;
  relation: "data" | "control";
  label: string;
  remarks: string[];
  sure: boolean;
  passes: number;
  more_passes: boolean;
  source: string | null;
  also: [row: number, text: string][];
  chain: ChainedCause[];
}
interface Outline { summary: string | null; rows: OutlineRow[]; more: boolean }

interface CallEntry extends ExecutionPoint {
  arguments: Record<string, string | null>;
  result: string | null;
  exception: string | null;
  ending: "returned" | "returned_nothing" | "threw" | "unfinished" | "unseen";
}
interface Calls { calls: CallEntry[]; nesting: number[]; more_from?: number; unknown?: string }

interface NodeLine { line: number; text: string; sites: number[] }
interface ChartNode { kind: "start" | "statements" | "decision"; lines: NodeLine[]; depth: number }
interface ChartEdge { from: number; to: number | null; label: string }
interface TruthTable { line: number; text: string; operands: string[] }
interface Flowchart { nodes: ChartNode[]; edges: ChartEdge[]; tables: TruthTable[] }
interface EdgeCount { times: number; first: number | null; unsure: number }
interface TruthRow { values: (boolean | null)[]; result: boolean; times: number; first: number | null }
interface TableCount { rows: TruthRow[]; unsure: number }
interface Counts {
  edges: EdgeCount[];
  throws: { from: number; to: number | null; times: number; first: number | null }[];
  tables: TableCount[];
  first_steps: Record<string, number>;
  /** Why every count is only a lower bound. */
  caveat: string | null;
  is_cut_short: boolean;
}
interface CountedChart { chart: Flowchart; counts: Counts }

/** Each question's arguments, and its answer. */
interface Questions {
  status: [{ after?: number }, Status];
  run: [object, Run];
  pick: [{ from: number; to: number; test?: number }, Picked];
  source: [{ id: number; side?: Side }, SourceText];
  picture: [PictureWanted & { effort: Effort }, Picture];
  changes: [{ signals: string[]; from: number }, { rows: Record<string, Segment[]>; more: number | null }];
  nearest_change: [{ signal: string; step: number; backward: boolean }, number | null];
  transitions: [{ signal: string }, StateMachine | null];
  output: [{ moment: number }, Output];
  find: [{ condition: string; from: number; to: number }, Hits];
  compare: [{ functions: [string, string] | null }, Comparison];
  /** An export evaluates no path, so for `why` it is told when the value was written. */
  cursor: [{ command: string | null; signals: string[]; written?: number }, Look];
  objects: [{ roots: string[]; most: number; start: number }, Record<string, HeapObject>];
  pointers: [object, Pointer[]];
  touches: [object, Touches];
  complete: [{ typed: string }, [kept: string, words: string[]]];
  explain: [{ subject: Subject }, Outline];
  calls: [{ function: string; condition: string; from: number }, Calls];
  flowchart: [{ function: number; call: { called: number; thread: number; depth: number } | null; effort: number }, CountedChart];
  pause: [object, null];
  run_on: [object, null];
}
type Ask = <Q extends keyof Questions>(question: Q, given: Questions[Q][0], abort?: AbortSignal) => Promise<Questions[Q][1]>;

interface Exported {
  run: Run;
  picture: Picture;
  machines: Record<string, StateMachine | null>;
  sources: Record<string, SourceText>;
  output: Output;
  /** An export of chosen signals has none. */
  causes: {
    explanations: Record<string, Outline>;
    calls: Record<string, Calls>;
    charts: Record<string, CountedChart>;
    call_counts: Record<string, Counts>;
  } | null;
  steps: {
    pool: string[];
    cursors: [moment: number, thread: number, depth: number, threads: number, frames: number[], variables: number][];
    pointers: number[];
    heap: Record<string, [step: number, content: number | null][]>;
    causes: [moment: number, step: number | null][];
    motions: Record<string, (number | null)[]>;
  };
}

// What the page keeps for itself.

/** The steps on screen. Either end may be a fraction, and `to` is past the last. */
interface View { from: number; to: number }
/** `title` is what the user has named it. */
interface GroupRow { group: string; title?: string; closed?: boolean }
interface SignalRow { signal: string; plot?: boolean; part?: boolean }
type Row = GroupRow | SignalRow;
type Lane = { lane: "tests" | "throws" | "output" } | { lane: "calls"; thread: string; isCut: boolean };
/** Something that an explanation names, with its waveform if it has one. */
interface CauseLane { lane: "cause"; title: string; signal?: string }
/** The explanation on show. `reader` is the function that names its subject, and `opened` has the rows that the user opened or closed. */
interface Explained { outline: Outline; reader?: string; opened: Map<number, boolean>; picked?: number }
/** One that is pinned does not scroll. */
interface Placed { item: Row | Lane | CauseLane; top: number; height: number; isPinned: boolean }
/** Where one row is drawn. */
interface Strip { pen: CanvasRenderingContext2D; view: View; width: number; top: number; height: number }
type Topic = "run" | "status" | "cursor" | "view" | "rows" | "markers" | "hits" | "tab" | "theme" | "playing" | "said" | "library" | "picked" | "causes" | "source";
