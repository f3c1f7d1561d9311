// The live view, and the person's mouse and keyboard during a take-over.

const DRAG_PIXELS = 5;
const DOUBLE_MILLISECONDS = 400;
const HOLD_MILLISECONDS = 400;
let press = null;
let lastClick = null;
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

const apart = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
const heldIn = event => [(event.ctrlKey || event.metaKey) && 'ctrl', event.altKey && 'alt', event.shiftKey && 'shift'].filter(Boolean);

// A wheel or a finger sends events far faster than a page settles.
function scroll(at, right, down) {
  if (!wheel) setTimeout(() => { pass('wheel', wheel); wheel = null; }, 150);
  wheel = { ...pointOf(at), right: Math.round((wheel?.right ?? 0) + right), down: Math.round((wheel?.down ?? 0) + down) };
}

// In the larger view a swipe first moves the view, and then the page.
function swipe(event) {
  const view = $('screen');
  const [left, top] = [view.scrollLeft, view.scrollTop];
  const [right, down] = [press.last.clientX - event.clientX, press.last.clientY - event.clientY];
  view.scrollBy(right, down);
  const scale = $('live').naturalWidth / $('live').clientWidth;
  const hasMoved = Math.abs(right) > Math.abs(down) ? view.scrollLeft !== left : view.scrollTop !== top;
  if (!hasMoved) scroll(press.event, right * scale, down * scale);
  press.last = event;
}

function click(event) {
  const isSecond = lastClick && event.timeStamp - lastClick.timeStamp < DOUBLE_MILLISECONDS && apart(event, lastClick) <= DRAG_PIXELS;
  lastClick = isSecond ? null : event;
  pass(isSecond ? 'second_click' : 'click', { ...pointOf(event), held: heldIn(event) });
}

$('live').onpointerdown = event => {
  if (state.mode !== 'driving' || !event.isPrimary) return;
  event.preventDefault();
  if (event.button === 1) pass('middle_click', pointOf(event));
  if (event.button) return;
  $('live').setPointerCapture(event.pointerId);
  if (event.pointerType !== 'touch') $('keys').focus({ preventScroll: true });
  press = { event, last: event, doing: '' };
};
$('live').onpointermove = event => {
  clearTimeout(resting);
  if (!press) resting = setTimeout(() => press || pass('hover', pointOf(event)), 40);
  if (!press || !event.isPrimary) return;
  if (!press.doing && apart(event, press.event) > DRAG_PIXELS) {
    const isSwipe = event.pointerType === 'touch' && event.timeStamp - press.event.timeStamp < HOLD_MILLISECONDS;
    press.doing = isSwipe ? 'swipe' : 'drag';
    if (!isSwipe) pass('down', pointOf(press.event));
  }
  if (press.doing === 'swipe') swipe(event);
  if (press.doing === 'drag') pass('move', pointOf(event));
};
$('live').onpointerup = $('live').onpointercancel = event => {
  const isLong = press && event.pointerType === 'touch' && event.timeStamp - press.event.timeStamp >= HOLD_MILLISECONDS;
  if (press?.doing === 'drag') pass('up', pointOf(event));
  else if (press && !press.doing && event.type === 'pointerup') isLong ? pass('right_click', pointOf(event)) : click(event);
  press = null;
};
$('live').oncontextmenu = event => {
  if (state.mode !== 'driving') return;
  event.preventDefault();
  if (press?.event.pointerType !== 'touch') pass('right_click', pointOf(event));
};
$('live').addEventListener('wheel', event => {
  if (state.mode !== 'driving') return;
  event.preventDefault();
  scroll(event, event.deltaX, event.deltaY);
}, { passive: false });

function showTabs({ tabs, mode }) {
  const button = (text, onclick, more) => Object.assign(element('button', 'button', text), { onclick }, more);
  $('tabs').hidden = mode !== 'driving' || tabs.length < 2;
  $('tabs').replaceChildren(
    ...tabs.map(([address, shown], index) =>
      button(`${index + 1} ${address.replace(/^https?:\/\//, '')}`, () => pass('switch_tab', { number: index + 1 }), { ariaPressed: shown })),
    button('Close tab', () => pass('close_tab')),
  );
}

for (const kind of ['back', 'forward', 'reload', 'home']) $(kind).onclick = () => pass(kind);
onSubmit('controls', () => pass('navigate', { url: $('go').value }));
$('keyboard').onclick = () => $('keys').focus({ preventScroll: true });
$('larger').onclick = () => { $('larger').ariaPressed = document.body.classList.toggle('larger'); };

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
  const named = /^(Enter|Tab|Backspace|Delete|Escape|Arrow.*|Home|End|Page.*|Insert|F\d+)$/.test(event.key);
  if (state.mode !== 'driving' || event.isComposing || !(named || (command && /^[^v]$/i.test(event.key)))) return;
  event.preventDefault();
  pass('keys', { keys: [...heldIn(event), event.key] });
};
