// The pop-up of a scripted list, and its entries.

const ENTRIES = '[role=option],[role=menuitem],[role=menuitemradio],[role=menuitemcheckbox],[role=treeitem]';

const hasSize = element => boxOf(element).width > 1 && boxOf(element).height > 1;

// A list without a size only speaks for the entries drawn beside it.
function linkedListOf(core) {
  const owners = [core, listAround(core)].filter(Boolean);
  const lists = owners.flatMap(owner => [...referredTo(owner, 'aria-controls'), ...referredTo(owner, 'aria-owns')]);
  return lists.filter(isRendered).map(list => closest(list, hasSize))
    .find(drawn => drawn && !holds(drawn, core) && !(holds(core, drawn) && !hangsOutOf(core, drawn) && !drawn.querySelector(ENTRIES))
      && !covers(boxOf(surfaceOf(core)), boxOf(drawn).left + 1, boxOf(drawn).bottom)) ?? null;
}

// What floats just above, below or over the control.
function floatingNear(core) {
  const box = boxOf(surfaceOf(core));
  const heights = [box.bottom + 14, box.bottom + 34, box.top - 14, box.top - 34, middleOf(box)[1]];
  const hits = heights.flatMap(y => [middleOf(box)[0], box.left + 16, box.right - 16].map(x => elementAt(x, y)));
  const isPopUp = at => isFloating(at) && !fillsTheView(at) && hasSize(at) && !covers(box, boxOf(at).left + 1, boxOf(at).bottom - 1);
  return hits.map(hit => hit && [...climb(hit, 30, at => !holds(at, core))].findLast(isPopUp)).filter(Boolean);
}

const possiblePopUps = core => [
  ...floatingNear(core),
  ...[...core.getRootNode().querySelectorAll('[role=listbox],[role=menu]')].filter(list => isRendered(list) && hasSize(list) && !holds(list, core)),
];

let thereBefore = new WeakSet();
const lastPopUps = new WeakMap(); // for lists that do not say whether they are open

function popUpOf(core) {
  if (isStandingList(core)) return core;
  const list = linkedListOf(core);
  if (list) return [...climb(list, 6, at => !holds(at, core) && !fillsTheView(at))].find(isFloating) ?? list;
  const found = possiblePopUps(core).find(candidate => !thereBefore.has(candidate));
  if (found) lastPopUps.set(core, found);
  return found ?? null;
}

// Says whether the list is open. If not, what is on the page now is none of its pop-up.
api.beforeOpening = async ref => {
  const core = byRef(ref);
  const known = linkedListOf(core) ?? lastPopUps.get(core);
  if (known?.isConnected) await whenAnimationsEnd(known); // one that is still closing would undo the opening
  const stated = (listAround(core) ?? core).ariaExpanded ?? core.ariaExpanded;
  const open = isStandingList(core) || (stated ? stated === 'true' : !!linkedListOf(core) || (!!known?.isConnected && showsEntries(known)));
  thereBefore = new WeakSet(open ? [] : possiblePopUps(core));
  thereBefore.delete(known);
  return open;
};

function entriesIn(popUp) {
  const marked = [...popUp.querySelectorAll(ENTRIES)].filter(entry => isRendered(entry) && hasSize(entry) && !isOutOfSight(entry.parentElement));
  return marked.length ? marked : [...new Set(runsOf(popUp, undefined, 5000).map(run => run.element))].filter(hasSize);
}

const isTicked = entry => !!entry.querySelector('[type=checkbox]:checked,[role=checkbox][aria-checked=true]');
const showsEntries = popUp => entriesIn(popUp).some(isOpaque);

// A pop-up may be drawn out of sight first, and be put in its place a frame later.
api.popUp = (ref, onlyInPlace) => {
  const core = successorOf(ref);
  const popUp = core && popUpOf(core);
  if (!popUp || (onlyInPlace && !holds(popUp, elementAt(...middleOf(boxOf(popUp)))))) return null;
  const entries = entriesIn(popUp);
  const search = [...popUp.querySelectorAll('input')].find(input => isEditable(input) && !input.readOnly && !isBacking(input));
  const pane = [popUp, ...popUp.querySelectorAll('*')].find(scrollsDown);
  return {
    entries: entries.map(entry => ({
      ...describeBriefly(entry), disabled: isDisabled(entry), ...isTicked(entry) && { checked: true },
    })),
    selected: entries.filter(entry => isTicked(entry) || entry.closest('[aria-selected=true],[aria-checked=true],[aria-current=true]')).map(refOf),
    search: search ? describe(search) : null,
    pane: pane ? refOf(pane) : null,
  };
};

// A pop-up that is on its way out is not open.
api.isOpen = async ref => {
  const core = successorOf(ref);
  if (!core || isStandingList(core)) return false;
  const stated = (listAround(core) ?? core).ariaExpanded ?? core.ariaExpanded;
  if (stated) return stated === 'true';
  if (popUpOf(core)) await whenAnimationsEnd(popUpOf(core));
  return !!popUpOf(core) && showsEntries(popUpOf(core));
};

// The box that floats at a field and holds `element`.
function popUpAt(core, element) {
  const field = boxOf(surfaceOf(core));
  const touches = box => box.top < field.bottom + 24 && box.bottom > field.top - 24 && box.left < field.right && box.right > field.left;
  return [...climb(element, 30, at => !holds(at, core))].find(at => isFloating(at) && !fillsTheView(at) && touches(boxOf(at))) ?? null;
}

api.popUpCovers = (ref, otherRef) => !!byRef(ref) && !!byRef(otherRef)
  && !!popUpAt(byRef(ref), elementAt(...middleOf(boxOf(surfaceOf(byRef(otherRef))))));

// So that the list hears the Escape that is meant for it, and the dialog around it does not.
api.focusPopUp = ref => {
  const core = successorOf(ref);
  const popUp = core && popUpOf(core);
  const inside = popUp && [popUp, ...popUp.querySelectorAll('input,[tabindex]')].find(each => each.matches('input,[tabindex]') && isRendered(each));
  (isEditable(core) ? core : inside ?? core)?.focus({ preventScroll: true });
};

// Whether a click on the element is part of filling in the field, as one on a suggestion or on its clear button is.
api.belongsTo = (ref, otherRef) => {
  const [core, other] = [byRef(ref), byRef(otherRef)];
  return !!core && !!other && (holds(surfaceOf(core), other) || !!other.closest(ENTRIES) || !!popUpAt(core, other));
};

api.focusLiesOver = ref => !!byRef(ref) && isEditable(focused()) && !focused().readOnly
  && !popUpOf(byRef(ref))?.contains(focused()) && covers(boxOf(surfaceOf(byRef(ref))), ...middleOf(boxOf(focused())));
