// Before a click: what is at the point, whether the screenshot showed it, and where a known element can be hit.

const PAINTED = 'canvas,video,embed,object';

function differsFromSeen(hit, control, x, y) {
  if (!seen) return true;
  const then = seen.entries.filter(entry => covers(entry.box, x, y));
  if (control) {
    const signature = signatureOf(control);
    // A control can reach beyond its box, with a pseudo-element or an overflowing child.
    const unmoved = entry => stringify(entry.box) === stringify(entry.element.getBoundingClientRect());
    const same = entry => entry.signature === signature
      && (covers(entry.box, x, y) || (entry.control === control && unmoved(entry)));
    if (!seen.entries.some(same)) return true;
  } else if (hit !== document.documentElement && hit !== document.body) {
    const plain = plainSignature(hit);
    const beyondItsBox = !covers(hit.getBoundingClientRect(), x, y);
    if (!then.some(entry => entry.plain === plain) && !beyondItsBox) return true;
  }
  // What the model aimed at may have gone, and uncovered something that was there all along.
  const now = [hit, ...document.elementsFromPoint(x, y)];
  const controlsNow = now.map(controlFor).filter(Boolean).map(other => signatureOf(other));
  return then.some(({ element, control: was, signature, plain }) => {
    if (element.isConnected && isRendered(element) && covers(element.getBoundingClientRect(), x, y)) return false;
    if (control && holds(control, element)) return false;
    if (was) return !controlsNow.includes(signature);
    return !!control && !now.some(other => plainSignature(other) === plain) && !element.isConnected
      && !then.some(entry => entry.control && entry.element.contains(element));
  });
}

let aimedAt = null; // what lay at the point, which for a styled control is not the control itself

function hitAt(element, x, y) {
  aimedAt = elementAt(x, y);
  const box = boxOf(surfaceOf(element));
  return {
    element: describe(element),
    x,
    y,
    viewport: api.viewport(),
    box: [box.left, box.top, box.right, box.bottom],
    offset: [(x - box.left) / (box.width || 1), (y - box.top) / (box.height || 1)],
    painted: element.matches(PAINTED) || (!isControl(element) && !!element.closest('svg')),
  };
}

api.hit = (x, y) => {
  const hit = elementAt(x, y);
  if (!hit) return { x, y }; // a scrollbar
  const control = isFrame(hit) ? null : controlFor(hit);
  const stale = differsFromSeen(hit, control, x, y);
  if (stale && strays) strays.add(closest(hit, at => getComputedStyle(at).position === 'fixed') ?? hit);
  if (isFrame(hit)) return { frame: frameBox(hit), stale };
  return { ...hitAt(hit.matches(PAINTED) ? hit : control ?? hit, x, y), stale };
};

// The element that was found or marked, unless it has become another. A mark's identical re-render will do.
function remembered(ref) {
  const was = seen?.entries.find(entry => entry.control && refs.get(entry.control) === ref);
  if (!was) return byRef(ref) && keepsMeaning(byRef(ref)) ? byRef(ref) : null;
  if (was.control.isConnected) return signatureOf(was.control) === was.signature ? was.control : null;
  const hit = elementAt((was.box.left + was.box.right) / 2, (was.box.top + was.box.bottom) / 2);
  const control = hit && controlFor(hit);
  return control && signatureOf(control) === was.signature ? control : null;
}

// After our own input: a button that it enabled or a field that it gave a hint is still the one that was marked.
api.excuse = () => {
  if (!seen) return;
  seen.focus = undefined;
  for (const entry of seen.entries) {
    if (!entry.control?.isConnected || !(entry.signature.includes('],true,') || isField(entry.control))) continue;
    const [role, name, key] = JSON.parse(entry.signature);
    const signature = signatureOf(entry.control);
    const [roleNow, nameNow, keyNow] = JSON.parse(signature);
    if (role === roleNow && name === nameNow && (!key.length || key[0] === keyNow[0])) entry.signature = signature;
  }
};

api.reach = async (ref, offset, recentre, needsRoomBelow) => {
  if (byRef(ref)) await whenStill(surfaceOf(byRef(ref)));
  const element = remembered(ref);
  if (!element) return { problem: 'is gone or has changed' };
  const surface = surfaceOf(element);
  const spot = () => {
    if (!offset) return clickPoint(element);
    const box = surface.getBoundingClientRect();
    const [x, y] = [box.left + box.width * offset[0], box.top + box.height * offset[1]];
    const hit = elementAt(x, y);
    return hit && holds(surface, hit) ? { x, y } : null;
  };
  // A list box scrolls itself into view when it takes the focus, which would part the two clicks of a double click.
  if (element.localName === 'option') element.closest('select').scrollIntoView({ block: 'nearest', behavior: 'instant' });
  // A menu that opens on hover would close again if the page had to scroll to its entries.
  const cramped = needsRoomBelow && surface.getBoundingClientRect().bottom > innerHeight * 0.7;
  let point = recentre || cramped ? null : spot();
  if (!point) {
    surface.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
    await nextFrame();
    await whenStill(surface, true); // a panel that is still unfolding scrolls back as it grows
    point = spot();
  }
  if (point) return hitAt(element, point.x, point.y);
  const box = surface.getBoundingClientRect();
  const cover = elementAt((box.left + box.right) / 2, (box.top + box.bottom) / 2);
  const name = cover && !holds(cover, surface) && nameOf(controlFor(cover) ?? cover).slice(0, 60);
  return { problem: name ? `is covered by ${stringify(name)}` : 'is covered or cannot be brought into view' };
};

api.frameBox = ref => byRef(ref) && frameBox(byRef(ref));
api.exposed = (ref, points) => points.map(([x, y]) => elementAt(x, y) === byRef(ref));

// Points of the visual viewport, which the mouse uses, differ from the layout's under pinch zoom.
api.viewport = () => ['offsetLeft', 'offsetTop', 'width', 'height'].map(name => visualViewport[name]);

// How far one turn of the wheel should go here: most of the pane, so that nothing passes unseen.
api.paneAt = (x, y, vertical) => {
  const pane = closest(elementAt(x, y), at => at !== document.body && at !== document.documentElement
    && /auto|scroll/.test(getComputedStyle(at)[vertical ? 'overflowY' : 'overflowX'])
    && (vertical ? at.scrollHeight > at.clientHeight : at.scrollWidth > at.clientWidth));
  return vertical ? Math.min(pane?.clientHeight ?? Infinity, innerHeight)
    : Math.min(pane?.clientWidth ?? Infinity, innerWidth);
};

// A page can shift in the moment between aiming and clicking. A click that would then land elsewhere is swallowed.
let guard = null;
api.guard = (ref, x, y) => {
  guard = { element: byRef(ref), x, y, action, arrived: false };
  if (action && guard.element && isControl(guard.element) && !keepsMeaning(guard.element)) action.missed = true;
};
api.missed = () => !!action?.missed;
api.holdBack = held => { action.missed = held; };

// While the button is down, a field that lost the focus may show a message, which moves the target. Null if it stayed.
api.followPress = () => {
  const element = guard?.element;
  if (!element?.isConnected || covers(boxOf(surfaceOf(element)), guard.x, guard.y)) return null;
  return clickPoint(element);
};

function judgePointer(event) {
  if (!guard?.element?.isConnected || guard.action !== action || !event.isTrusted) return;
  if (Math.abs(event.clientX - guard.x) > 1.5 || Math.abs(event.clientY - guard.y) > 1.5) return;
  if (!guard.pressed && /^pointer(over|move|down)$/.test(event.type)) {
    const { element } = guard;
    const hit = elementAt(guard.x, guard.y);
    const path = [...event.composedPath(), hit && controlFor(hit)];
    const stillThere = covers(surfaceOf(element).getBoundingClientRect(), guard.x, guard.y);
    // Once the pointer has arrived, whatever its hovering brings up is fair to click.
    action.missed ||= !(hit === aimedAt || path.includes(element) || (guard.arrived && stillThere));
    guard.arrived = true;
    guard.pressed = event.type === 'pointerdown';
  }
  if (action.missed && guard.pressed) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}
for (const type of 'pointerover pointermove pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu'.split(' ')) {
  addEventListener(type, judgePointer, true);
}
