// What Firefox leaves undone when the mouse is driven over WebDriver BiDi. The operator asks for these there alone.

let lastRelease = null;
for (const type of ['mouseup', 'dblclick']) {
  addEventListener(type, event => { lastRelease = { event, target: event.composedPath()[0] }; }, true);
}

function likeMouse({ clientX, clientY, screenX, screenY, ctrlKey, shiftKey, altKey, metaKey }) {
  return { clientX, clientY, screenX, screenY, ctrlKey, shiftKey, altKey, metaKey, view: window, bubbles: true, cancelable: true, composed: true };
}

// Two clicks stay two clicks there.
api.completeDoubleClick = () => {
  if (lastRelease?.event.type !== 'mouseup' || action?.missed) return;
  const { event, target } = lastRelease;
  target.dispatchEvent(new MouseEvent('dblclick', { ...likeMouse(event), detail: 2 }));
};

// A native drag starts there and never drops, so the next one is carried out here.
let drag = null;
api.carryNextDrag = carries => { drag = carries ? {} : null; };

function fireDrag(type, target, event) {
  return !target?.dispatchEvent(new DragEvent(type, { ...likeMouse(event), dataTransfer: drag.data }));
}

addEventListener('dragstart', event => {
  if (!drag || !event.isTrusted) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  drag = { source: event.composedPath()[0], data: new DataTransfer() };
  if (fireDrag('dragstart', drag.source, event)) drag = null;
}, true);

for (const type of ['pointermove', 'mousemove', 'pointerup', 'mouseup']) {
  addEventListener(type, event => {
    if (!drag?.source) return;
    event.stopImmediatePropagation();
    if (type === 'mousemove') {
      const under = elementAt(event.clientX, event.clientY);
      fireDrag('drag', drag.source, event);
      if (under !== drag.under) {
        fireDrag('dragenter', under, event);
        fireDrag('dragleave', drag.under, event);
      }
      [drag.under, drag.isWelcome] = [under, under && fireDrag('dragover', under, event)];
    } else if (type === 'mouseup') {
      fireDrag(drag.isWelcome ? 'drop' : 'dragleave', drag.under, event);
      fireDrag('dragend', drag.source, event);
      drag = null;
    }
  }, true);
}

// Escape does not reach a native pop-up there. Losing the focus closes it, which the page need not hear of.
let isRefocusing = false;
for (const type of ['blur', 'focusout', 'focus', 'focusin']) {
  addEventListener(type, event => isRefocusing && event.stopImmediatePropagation(), true);
}
api.closePopUp = ref => {
  isRefocusing = true;
  byRef(ref)?.blur();
  byRef(ref)?.focus({ preventScroll: true });
  isRefocusing = false;
};
