// Builds elements. Invariant: a string only ever becomes a text node or an attribute, never markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function is a listener, named as its event is. False leaves one out.
 * @param {Child[]} children
 */
function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...present(children));
  return element;
}

/** @param {Child[]} children */
const present = (children) => children.flatMap((child) => (child ? [child] : []));

/** @type {<T extends keyof HTMLElementTagNameMap>(tag: T, attributes?: Attributes, ...children: Child[]) => HTMLElementTagNameMap[T]} */
export const html = (tag, attributes = {}, ...children) => dress(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @template {HTMLElement} [E=HTMLElement]
 * @param {string} id
 * @param {new () => E} [type]
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof (type ?? HTMLElement))) throw new Error(`the page has no #${id}`);
  return /** @type {E} */ (element);
}

/**
 * Replaces an element's children. The focus stays with the child of the same `data-key`.
 * @param {Element} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  parent.replaceChildren(...present(children));
  const heir = key && parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (heir instanceof HTMLElement || heir instanceof SVGElement) heir.focus({ preventScroll: true });
}

/** @param {Record<string, unknown>} names */
export const classes = (names) => Object.keys(names).filter((name) => names[name]).join(" ");

/** @param {number} number */
export const grouped = (number) => number.toLocaleString("en-US");

/** @param {number} number */
export function compact(number) {
  if (Math.abs(number) >= 1e15) return number.toExponential(1);
  return Math.abs(number) < 10_000 ? String(+number.toPrecision(4)) : number.toLocaleString("en-US", { notation: "compact" });
}

/** @param {string} text @param {number} most */
export const cut = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** @param {string} path */
export const fileName = (path) => path.replace(/^.*[/\\]/, "");

/** A function's name without its package and class. @param {string} name */
export const shortName = (name) =>
  name === "<top>" ? "top level" : name.split(".").slice(name.endsWith(">") ? -2 : -1).join(".");

/** @param {string} text */
export const emptyNote = (text) => html("p", { class: "empty" }, text);

/**
 * @param {HTMLSelectElement} select
 * @param {[value: string, label: string][]} options
 * @param {string} chosen
 */
export function setOptions(select, options, chosen) {
  // Rebuilding a list that is open would close it.
  const key = JSON.stringify(options);
  if (select.dataset.options !== key) fill(select, ...options.map(([value, label]) => html("option", { value }, label)));
  select.dataset.options = key;
  select.value = chosen;
}

let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  const element = byId("toast");
  element.textContent = text;
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), 3000 + text.length * 40);
}

/** Shows a note beside the pointer, or with no text hides it. @param {MouseEvent} event @param {string} [text] */
export function tip(event, text) {
  const element = byId("tip");
  element.hidden = !text;
  element.textContent = text ?? "";
  element.style.left = `${Math.min(event.clientX + 14, innerWidth - element.offsetWidth - 8)}px`;
  element.style.top = `${Math.min(event.clientY + 18, innerHeight - element.offsetHeight - 8)}px`;
}

/**
 * Follows the pointer from a press until its release.
 * @param {PointerEvent} press
 * @param {(event: PointerEvent) => void} move
 * @param {(event: PointerEvent) => void} [release]
 */
export function drag(press, move, release) {
  const [element, done] = [/** @type {HTMLElement} */ (press.currentTarget), new AbortController()];
  element.setPointerCapture(press.pointerId);
  element.addEventListener("pointermove", move, { signal: done.signal });
  element.addEventListener("pointerup", (event) => release?.(event), { signal: done.signal });
  element.addEventListener("lostpointercapture", () => done.abort(), { signal: done.signal });
}
