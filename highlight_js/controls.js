// A control is what a person sees as one thing. One element, its core, stands for all its parts.

const CORES = 'input:not([type=hidden]),select,textarea,[contenteditable=""],[contenteditable=true],'
  + '[role=combobox],[role=slider],[role=textbox],[aria-haspopup=listbox],[role=listbox][aria-expanded]';
const TALLEST_FRAME = 160;

// A native field that only carries a scripted control's value to the form.
function isBacking(field) {
  if (!field.matches(FIELDS) || field.type === 'file') return false;
  if (field.matches('[type=checkbox],[type=radio]')) {
    return isDecoration(field) && [field.previousElementSibling, field.nextElementSibling].some(face => face?.matches(TICKS));
  }
  if (!isRendered(field)) return true;
  if (field.type === 'range' && ![...climb(field, 4)].at(-1).querySelector('[role=slider]:not(input)')) return false;
  const skipped = field.tabIndex < 0 || isDecoration(field);
  return skipped && (!isOpaque(field) || [...climb(field, 3)].some(isOutOfSight) || boxOf(field).width < 3);
}

// Whether `element` lies in a pop-up that hangs out of `box`.
const hangsOutOf = (box, element) => [...climb(element, 20, at => at !== box)]
  .some(at => isFloating(at) && boxOf(at).height > 2 && !covers(boxOf(box), ...middleOf(boxOf(at))));

// A list's text box is its core, even when the role is on a box around it.
const inputIn = cached(list => [...list.querySelectorAll('input:not([type=hidden]),textarea')]
  .find(input => isEditable(input) && !isBacking(input) && !hangsOutOf(list, input)) ?? null);

// A box with no role may say for the button in it that it opens a list.
function buttonIn(box) {
  const opensList = box.ariaHasPopup === 'listbox' || (box.ariaHasPopup === 'true' && [...climb(box, 3)].some(at => at.previousElementSibling?.matches('label')));
  return opensList && roleOf(box) === 'generic' && !inputIn(box) ? box.querySelector('button') : null;
}

function coreOf(widget) {
  if (buttonIn(widget)) return buttonIn(widget);
  const group = widget.role === 'spinbutton' || isEditingHost(widget) ? widget.closest('[role=group]') : null;
  if (group && isSectioned(group)) return group;
  const wraps = widget.role === 'combobox' || widget.ariaHasPopup === 'listbox';
  if (wraps && !widget.matches(FIELDS) && inputIn(widget)) return inputIn(widget);
  if (wraps && widget.matches('button') && !/[\p{L}\p{N}]/u.test(widget.textContent)) { // the arrow beside a list's text box
    const inputs = [...climb(widget.parentElement, 2)].map(at => at.querySelectorAll('input[role=combobox]')).find(found => found.length);
    if (inputs?.length === 1) return inputs[0];
  }
  const keys = widget.localName === 'a' && widget.tabIndex < 0 && widget.parentElement?.querySelector(':scope > input[aria-haspopup]');
  if (keys && isOutOfSight(keys)) return keys; // the face of a list
  const around = widget.localName === 'button' && widget.parentElement;
  if (around?.role === 'combobox' && around.childElementCount === 1 && /\p{L}/u.test(widget.textContent)) return around; // its face
  // The box of a list's chosen entries may call itself a text box, or a list.
  const shows = /^(textbox|listbox|option)$/.test(widget.role) && !isEditable(widget);
  const list = shows && widget.parentElement?.closest('[role=combobox]');
  return list && !hangsOutOf(list, widget) && covers(boxOf(list), ...middleOf(boxOf(widget))) ? coreOf(list) : widget;
}

const listAround = cached(core => [...climb(parentOf(core), 6)]
  .find(at => buttonIn(at) === core || ((at.role === 'combobox' || at.ariaHasPopup === 'listbox') && inputIn(at) === core)) ?? null);

// The first few are enough to tell one from many.
const coresIn = cached(box => {
  const cores = new Set();
  for (const element of box.querySelectorAll(CORES)) {
    if (cores.size > 2) break;
    if (isRendered(element) && !isBacking(element) && !hangsOutOf(box, element)) cores.add(coreOf(element));
  }
  return [...cores];
});

const isAlone = (core, box) => coresIn(box).every(other => other === core);

const backingOf = cached(core => {
  const fits = field => field && field !== core && isBacking(field) && (field.localName === 'select' || labelsOf(field).some(isRendered));
  const tallest = boxOf(core).height + 2 * TALLEST_FRAME;
  for (const at of climb(core, 7, box => boxOf(box).height <= tallest && isAlone(core, box))) {
    const found = [at.previousElementSibling, ...at.querySelectorAll(FIELDS)].find(fits);
    if (found) return found;
    // A field that comes after must not be the one before the next control.
    const after = at.nextElementSibling;
    if (fits(after) && !after.nextElementSibling?.querySelector(CORES) && !after.nextElementSibling?.matches(CORES)) return after;
  }
  return null;
});

function hasEdge(element) {
  const drawn = style => (parseFloat(style.borderBottomWidth) > 0 && alphaOf(style.borderBottomColor) > 0) || style.boxShadow !== 'none';
  return drawn(styleOf(element))
    || ['::before', '::after'].map(part => getComputedStyle(element, part)).some(style => style.content !== 'none' && drawn(style));
}

// Some outlines are drawn by an empty box that lies over the field.
function isDrawn(element) {
  const outlines = child => isFloating(child) && boxOf(child).width >= 0.9 * boxOf(element).width && [child, ...child.children].some(hasEdge);
  return hasEdge(element) || isFilled(element) || [...element.children].slice(0, 8).some(outlines);
}

// The drawn box of a field whose core is only a part of it.
function frameOf(core) {
  const tallest = Math.max(TALLEST_FRAME, boxOf(core).height + 60);
  const boxes = [...climb(core, 7, at => boxOf(at).height <= tallest && isAlone(core, at))];
  const wide = box => boxOf(box).width > 20 && !(box === core && isUnseen(core)) && ![...climb(box, 2)].some(isOutOfSight);
  const drawn = boxes.find(box => wide(box) && (box === core ? hasEdge(box) : isDrawn(box))) ?? listAround(core);
  // A list, or the boxes of a code, may be drawn beside a speck of a field that takes the keys.
  const isSpeck = core.autocomplete === 'one-time-code' || (kindOf(core) === 'choice' && [...climb(core, 2)].some(isOutOfSight));
  return drawn ?? (isSpeck ? boxes.find(wide) : null) ?? core;
}

// A code editor takes its keys in a speck of a field, and draws the text itself.
const isRemoteEditor = core => !!core.editContext && !core.textContent
  || (core.localName === 'textarea' && isRendered(core) && !isBacking(core) && !listAround(core)
    && (boxOf(core).width < 12 || boxOf(core).height < 4 || [...climb(core, 2)].some(isUnseen)));

function trackOf(slider) {
  const long = box => Math.max(boxOf(box).width, boxOf(box).height) >= 60 && hasSize(box) && ![...climb(box, 2)].some(isOutOfSight);
  return [...climb(slider, 6, at => isAlone(slider, at))].find(long)
    ?? [...climb(slider, 3)].find(at => !isOutOfSight(at) && boxOf(at).width > 2) ?? slider;
}

// A focusable box with no role that stands for a hidden list, or under a label.
const isDrawnList = cached(element => roleOf(element) === 'generic' && element.getAttribute('tabindex') === '0'
  && boxOf(element).height < 90 && boxOf(element).width > 50 && !coresIn(element).length && !element.querySelector('button,a[href]')
  && (backingOf(element)?.localName === 'select' || (!!labelBeside(element) && isDrawn(element))));

// A button with a label of its own shows a value, which is chosen in its pop-up.
const isPickerButton = core => core.localName === 'button' && core.ariaHasPopup === 'dialog'
  && (labelsOf(core).length > 0 || referredTo(core, 'aria-labelledby').some(label => label.localName === 'label'));

// So does one that opens a menu and stands under a label, with no tie between the two.
function isLabelledMenuButton(core) {
  if (roleOf(core) !== 'button' || !/^(true|menu)$/.test(core.ariaHasPopup) || !/\p{L}/u.test(core.textContent)) return false;
  const before = [...climb(core, 2, at => at === core || at.childElementCount === 1)].map(at => at.previousElementSibling).find(Boolean);
  const label = before?.matches('label') ? before : before?.querySelector(':scope > label:only-child');
  return !!label && isRendered(label) && (!label.control || label.control === core) && !label.querySelector(CORES);
}

const opensCalendar = core => core.localName === 'input' && core.ariaHasPopup === 'dialog';

// How the control is set and read, or '' for one that holds nothing.
const kindOf = cached(core => {
  const role = roleOf(core);
  if ((checkedOf(core) !== null && role !== 'option') || role === 'switch' || role === 'checkbox') return 'tick';
  if (role === 'slider' || (role === 'spinbutton' && !isEditable(core) && coreOf(core) === core)) return 'range';
  if (isSectioned(core) || core.matches('input:is([type=date],[type=time],[type=datetime-local],[type=month],[type=week])')) return 'date';
  if (core.list || opensCalendar(core)) return 'text';
  if (role === 'combobox' || role === 'listbox' || core.ariaHasPopup === 'listbox' || isDrawnList(core)) return 'choice';
  if (role === 'button' && (core.parentElement?.ariaHasPopup ? listAround(core) : core.ariaHasPopup && backingOf(core)?.localName === 'select')) return 'choice';
  if (isLabelledMenuButton(core)) return 'choice';
  if (!isEditable(core)) return isPickerButton(core) ? 'date' : '';
  if (listAround(core)) return 'choice';
  if (core.localName === 'input') return /list|both/.test(core.ariaAutoComplete) ? 'choice' : 'text';
  return core.localName === 'textarea' && !isRemoteEditor(core) ? 'text' : 'editor';
});

// What a person sees of a control.
const surfaceOf = cached(core => {
  if (!isWidget(core) || !core.checkVisibility() && !core.matches('input')) return core;
  const kind = kindOf(core);
  if (kind === 'range') return trackOf(core);
  if (kind === 'editor' && isRemoteEditor(core)) return [...climb(parentOf(core), 4)].find(at => boxOf(at).width > 40 && boxOf(at).height > 14) ?? core;
  if (/choice|text|editor/.test(kind) && isRendered(core) && !isStandingList(core) && core.localName !== 'select') return frameOf(core);
  // A styled checkbox is often a hidden input with a visible label.
  if ((kind === 'tick' || core.type === 'file') && (!isOpaque(core) || isOutOfSight(core) || boxOf(core).width < 4)) {
    return labelsOf(core).find(label => isRendered(label) && label.offsetWidth > 1) ?? core;
  }
  return core;
});

const widgetAround = element => closest(element, at => isWidget(at) || (at.localName === 'label' && at.control));

// The field whose drawn box `element` is a part of.
const fieldAround = cached(element => {
  if (!element || isWholePage(element) || element.matches('tbody,table')) return null;
  const cores = coresIn(element);
  if (!cores.length) return fieldAround(parentOf(element));
  return cores.find(core => surfaceOf(core) !== core && holds(surfaceOf(core), element) && kindOf(core) !== 'tick') ?? null;
});

// A component's host is often clickable too, and is the same control as the button in it.
function widgetIn(box) {
  const inner = (shadowOf(box) ?? box).querySelectorAll('button,a[href],[role=button]');
  return inner.length === 1 && areaOf(boxOf(inner[0])) > 0.4 * areaOf(boxOf(box)) ? inner[0] : null;
}

// The control that a click on `element` works, if any.
function controlFor(element) {
  const widget = widgetAround(element);
  if (widget && widget.localName !== 'label' && !hangsOutOf(widget, element)) return coreOf(widget);
  const custom = closest(element, isControl);
  const field = fieldAround(element);
  const ownJob = custom && custom !== widget && custom.matches('[aria-label],[title]') && !coresIn(custom).length && !custom.textContent.match(/\p{L}/u);
  if (field && !ownJob && !hangsOutOf(surfaceOf(field), element)) return field;
  if (widget?.localName === 'label' && element.closest('label a')) return element.closest('label a');
  if (widget?.localName === 'label') return standInOf(widget.control) ?? widget.control;
  const list = closest(element, isDrawnList);
  if (list && !hangsOutOf(list, element)) return list;
  if (!custom || custom.getElementsByTagName('*').length >= 40) return widget && coreOf(widget); // a container that delegates
  return isWidget(custom) ? coreOf(custom) : widgetIn(custom) ?? custom;
}

function standInOf(field) {
  if (!isBacking(field)) return null;
  const near = [field.nextElementSibling, field.previousElementSibling, ...climb(parentOf(field), 2)].filter(Boolean);
  return near.flatMap(box => [box, ...coresIn(box)]).filter(core => isWidget(core) && isRendered(core)).map(coreOf)
    .find(core => backingOf(core) === field) ?? null;
}
