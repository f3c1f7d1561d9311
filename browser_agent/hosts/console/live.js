// The live view, and the person's mouse and keyboard during a take-over.

const DRAG_PIXELS = 5;
let press = null;
let wheel = null;
let resting = 0;

function showFrame(blob) {
  URL.revokeObjectURL($('live').src);
  $('live').src = URL.createObjectURL(blob);
}

function pass(kind, fields) {
  if (state.mode === 'driving') send('input', { event: { kind, ...fields } });
}

function pointOf({ clientX, clientY }) {
  const box = $('live').getBoundingClientRect();
  const fraction = value => Math.min(1, Math.max(0, value));
  return { x: fraction((clientX - box.left) / box.width), y: fraction((clientY - box.top) / box.height) };
}

$('live').onpointerdown = event => {
  if (state.mode !== 'driving' || event.button) return;
  event.preventDefault();
  $('live').setPointerCapture(event.pointerId);
  $('keys').focus({ preventScroll: true });
  press = { event, dragging: false };
};
$('live').onpointermove = event => {
  if (press && !press.dragging && Math.hypot(event.clientX - press.event.clientX, event.clientY - press.event.clientY) > DRAG_PIXELS) {
    press.dragging = true;
    pass('down', pointOf(press.event));
  }
  if (press?.dragging) pass('move', pointOf(event));
  clearTimeout(resting);
  if (!press) resting = setTimeout(() => press || pass('hover', pointOf(event)), 40);
};
$('live').oncontextmenu = event => {
  if (state.mode !== 'driving') return;
  event.preventDefault();
  pass('right_click', pointOf(event));
};
$('live').onpointerup = event => {
  if (press) pass(press.dragging ? 'up' : 'click', pointOf(event));
  press = null;
};
$('live').addEventListener('wheel', event => {
  if (state.mode !== 'driving') return;
  event.preventDefault();
  // A wheel sends events far faster than a page settles.
  if (!wheel) setTimeout(() => { pass('wheel', wheel); wheel = null; }, 200);
  wheel = { ...pointOf(event), down: Math.round((wheel?.down ?? 0) + event.deltaY) };
}, { passive: false });

// Text comes from a hidden field, so that pasting, input methods and phones' keyboards work.
function passText(event) {
  if (event.isComposing || !$('keys').value) return;
  pass('text', { text: $('keys').value });
  $('keys').value = '';
}
$('keys').addEventListener('input', passText);
$('keys').addEventListener('compositionend', passText);
$('keys').onkeydown = event => {
  if (event.key === 'Escape' && event.shiftKey) return $('hand_back').focus();
  const command = (event.ctrlKey && !event.altKey) || event.metaKey;
  const named = /^(Enter|Tab|Backspace|Delete|Escape|Arrow.*|Home|End|Page.*)$/.test(event.key);
  if (state.mode !== 'driving' || event.isComposing || !(named || (command && /^[^v]$/i.test(event.key)))) return;
  event.preventDefault();
  pass('keys', { keys: [command && 'ctrl', event.altKey && 'alt', event.shiftKey && 'shift', event.key].filter(Boolean) });
};
