// The pointer over any picture of time: the wheel zooms, a drag pans, and a click moves the cursor.

import { goTo, pan, setView, zoom } from "./actions.js";
import { stepUnder } from "./canvas.js";
import { drag, tip } from "./dom.js";
import { model } from "./model.js";

/** A press that moves less than this many pixels is a click. */
const SLIP = 4;

/** @param {HTMLElement} element */
export function zoomByWheel(element) {
  const turn = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      pan(((event.deltaX || event.deltaY) * unit) / element.clientWidth);
    } else {
      zoom(2 ** ((event.deltaY * unit) / (event.ctrlKey ? 80 : 240)), stepUnder(event, element, model.view));
    }
  };
  element.addEventListener("wheel", turn, { passive: false });
}

/** The cursor follows the pointer while it is pressed. @param {HTMLElement} element @param {() => View} view */
export function scrubByDrag(element, view) {
  const follow = (/** @type {PointerEvent} */ event) => goTo(stepUnder(event, element, view()));
  element.addEventListener("pointerdown", (press) => {
    follow(press);
    drag(press, follow);
  });
}

/**
 * @param {HTMLElement} element
 * @param {HTMLElement} scroller A drag up or down scrolls it.
 * @param {{ click: (event: PointerEvent) => void, describe: (event: PointerEvent) => string | undefined }} pointer
 */
export function panByDrag(element, scroller, { click, describe }) {
  element.addEventListener("pointerdown", (press) => {
    if (press.button !== 0) return;
    const [{ from, to }, { scrollTop }] = [model.view, scroller];
    let hasMoved = false;
    const move = (/** @type {PointerEvent} */ event) => {
      const [right, down] = [event.clientX - press.clientX, event.clientY - press.clientY];
      hasMoved ||= Math.hypot(right, down) > SLIP;
      if (!hasMoved) return;
      const shift = (right / element.clientWidth) * (to - from);
      setView({ from: from - shift, to: to - shift });
      scroller.scrollTop = scrollTop - down;
    };
    drag(press, move, (event) => hasMoved || click(event));
  });
  element.addEventListener("pointermove", (event) => tip(event, event.buttons ? undefined : describe(event)));
  element.addEventListener("pointerleave", (event) => tip(event));
}
