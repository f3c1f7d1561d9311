// The focused field, and the native widgets whose pop-ups the mouse cannot reach.

const isOpen = element => CSS.supports('selector(:open)') && element.matches(':open');

function widgetOf(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const box = [left, top, right, bottom];
  if (element.localName === 'select') {
    if (!isOpen(element) || getComputedStyle(element).appearance === 'base-select') return null;
    return { kind: 'select', box, options: api.options(refOf(element)), selected: element.selectedIndex };
  }
  if (element.localName !== 'input') return null;
  if (isOpen(element) && !element.list) return { kind: 'picker', box };
  if (!element.list) return null;
  const typed = fold(element.value);
  const options = [...element.list.options]
    .filter(option => option.value !== element.value && fold(`${option.value} ${option.label}`).includes(typed))
    .map(option => ({ label: option.value, disabled: option.disabled }));
  return options.length ? { kind: 'datalist', box, options } : null;
}

// A slider may take its keys in a box inside it.
function focusedControl() {
  const element = focused();
  return isWidget(element) ? coreOf(element) : element.closest('[role=slider]') ?? element;
}

api.focus = () => {
  const element = focused() && focusedControl();
  if (!element) return {};
  const moved = !!seen && seen.focus !== undefined && seen.focus !== focused();
  if (isFrame(element)) return { frame: frameBox(element), stale: moved };
  if (element === document.body && !element.isContentEditable) return { stale: moved };
  const rerendered = moved && seen.entries.some(entry =>
    entry.control && entry.control === seen.focus && !entry.control.isConnected
    && entry.signature === signatureOf(element));
  return {
    element: describe(element),
    stale: moved && !rerendered,
    multiline: element.localName === 'textarea' || kindOf(element) === 'editor',
    oneCharacter: element.maxLength === 1,
    password: element.type === 'password' || werePasswords.has(element) || /(current|new)-password/.test(element.autocomplete ?? ''),
    widget: widgetOf(element),
  };
};

// The Escape that closes a native pop-up is ours. A page that heard it might close its own dialog.
let escapeIsOurs = false;
api.swallowEscape = () => { escapeIsOurs = true; };
addEventListener('keyup', event => {
  if (escapeIsOurs && event.key === 'Escape') event.stopImmediatePropagation();
  escapeIsOurs = false;
}, true);

function stateOf(element) {
  const sorted = element.closest('[aria-sort]')?.ariaSort;
  if (sorted) return `sorted ${sorted}`;
  if (element.role === 'tab' && element.ariaSelected === 'true') return 'selected';
  return expandedOf(element) === null ? '' : expandedOf(element) ? 'expanded' : 'collapsed';
}

api.state = (ref, thorough) => {
  const element = successorOf(ref);
  const floats = at => at.matches(DIALOGS) || /fixed|sticky/.test(getComputedStyle(at).position);
  return element && {
    value: valueOf(element),
    checked: checkedOf(element),
    state: stateOf(element),
    drawing: thorough && element.localName === 'canvas' ? drawingOf(element) : null,
    inOverlay: thorough && !!closest(element, floats),
  };
};

api.options = ref => [...byRef(ref)?.options ?? []].map(option => ({
  label: option.label,
  value: option.value,
  disabled: option.matches(':disabled'),
  hidden: option.hidden || option.style.display === 'none',
  group: option.parentElement.label ?? '',
}));

function announce(element) {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

api.choose = (ref, index, label, selected) => {
  const select = byRef(ref);
  const option = select?.options[index];
  if (option?.label !== label || select.matches(':disabled')) return false;
  select.focus();
  if (option.selected === selected) return true;
  enter({ action, chain: [] });
  option.selected = selected;
  announce(select);
  return true;
};

api.setValue = (ref, value) => {
  const input = byRef(ref);
  if (!input || input.readOnly || input.matches(':disabled')) return false;
  const trial = Object.assign(document.createElement('input'), { type: input.type });
  trial.value = value;
  // Colours and sliders replace what they cannot read with a default.
  const misread = input.type === 'color' ? trial.value !== value : input.type === 'range' ? !value || isNaN(value) : !trial.value;
  if ((value || input.type === 'range' || input.type === 'color') && misread) return false;
  enter({ action, chain: [] });
  // Frameworks shadow `value` on the element to tell their own writes from the user's.
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value').set.call(input, value);
  announce(input);
  return true;
};

api.focusOn = ref => {
  const element = byRef(ref);
  element?.focus();
  if (element && !holds(element, focused())) element.querySelector('[tabindex="0"],input')?.focus();
};

// A pop-up may give the focus back only when it has faded out. A person would reach the next field after that.
// We do not wait, so the late call must not take the focus from the field that is being filled.
wrap(HTMLElement.prototype, 'focus', (original, self, parameters) => {
  const overtaken = cause?.action && cause.action !== lastAction && lastAction.typing && !!focused() && kindOf(focusedControl());
  return overtaken ? undefined : original.apply(self, parameters);
});

api.blur = () => {
  action ??= lastAction;
  enter({ action, chain: [] });
  focused()?.blur();
};

// For a field that has swallowed Ctrl+A.
api.ensureSelected = () => {
  const field = focused();
  if (field.select && !isRemoteEditor(field) && (field.selectionStart !== 0 || field.selectionEnd !== field.value.length)) field.select();
};

api.caretToEnd = () => getSelection().modify('move', 'forward', 'documentboundary');

// Frameworks replace an element with a copy. The copy of one that was worked is found by what it is.
const worked = new Map();
api.remember = (...refs) => {
  if (worked.size > 20) worked.clear();
  for (const ref of refs.filter(byRef)) worked.set(ref, { tag: byRef(ref).localName, meaning: meaningOf(byRef(ref)) });
};

function successorOf(ref) {
  if (byRef(ref) || !worked.has(ref)) return byRef(ref);
  const { tag, meaning: [role, name, row] } = worked.get(ref);
  const namesakes = [...everyElement()].filter(each => each.localName === tag && roleOf(each) === role && steady(nameOf(each)) === name && isReadable(each));
  const fitting = namesakes.filter(each => meaningOf(each)[2][0] === row[0]);
  return fitting.length === 1 ? fitting[0] : null;
}

// A code is typed across a row of boxes that take one character each.
function codeBoxesOf(input) {
  const isBox = field => field.localName === 'input' && (field.maxLength === 1 || (boxOf(field).width < 70 && field.value.length <= 1));
  const row = isBox(input) && [...climb(parentOf(input), 5)].find(at => fieldsIn(at) > 1);
  const boxes = row ? [...row.querySelectorAll('input')].filter(field => isRendered(field) && isBox(field)) : [];
  return boxes.length > 2 ? boxes.slice(boxes.indexOf(input)) : [];
}

function decimalMarkOf(element) {
  const language = element.type === 'number' ? 'en' : element.closest('[lang]')?.lang;
  return (1.5).toLocaleString(/^[a-z]{2,3}(-[a-z]{2})?$/i.test(language ?? '') ? language : undefined).match(/[.,]/)?.[0] ?? '.';
}

api.read = ref => {
  const core = successorOf(ref);
  if (!core || !(isRendered(core) || isRendered(surfaceOf(core)))) return null;
  if (!worked.has(ref)) api.remember(ref);
  const [kind, text] = [kindOf(core), textIn(core) ?? ''];
  const selected = core.matches('input,textarea') ? text.slice(core.selectionStart ?? 0, core.selectionEnd ?? 0) : getSelection().toString();
  return {
    text,
    entries: kind === 'choice' || (/text|editor/.test(kind) && !isRemoteEditor(core) && boxOf(core).height < 60) ? entriesOf(core) : [],
    value: valueOf(core),
    face: kind ? '' : textOf(core, isIcon),
    selected,
    code: codeBoxesOf(core).map(box => box.value).join(''),
    checked: checkedOf(core),
    focused: holds(core, focused()),
    remote: isRemoteEditor(core),
    decimal_mark: decimalMarkOf(core),
    hint: core.placeholder ?? '',
    spoken_value: core.ariaValueText ?? '',
  };
};

api.timesShown = text => document.body.innerText.split(text).length - 1;

api.beforeLeaving = (ref, typed, clickedRef) => ({
  text: api.read(ref)?.text, belongs: !!clickedRef && api.belongsTo(ref, clickedRef), timesShown: api.timesShown(typed),
});

// Editors handle these events themselves, so the person's own clipboard is never touched.
function clipboardEvent(type, clipboardData) {
  enter({ action, chain: [] });
  return !focused().dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }));
}

api.paste = text => {
  const data = new DataTransfer();
  data.setData('text/plain', text);
  const caret = getSelection().anchorNode;
  if (clipboardEvent('paste', data)) return true;
  // An editor may move the caret into a bin, which it empties in its next task. Text sent later would arrive twice.
  return getSelection().anchorNode !== caret && document.execCommand('insertText', false, text);
};

api.copy = () => {
  const data = new DataTransfer();
  clipboardEvent('copy', data);
  return data.types.includes('text/plain') ? data.getData('text/plain') : focused().value ?? getSelection().toString();
};

api.limits = ref => ['Min', 'Max'].map(end => parseFloat(byRef(ref)?.[`ariaValue${end}`] ?? byRef(ref)?.[end.toLowerCase()]));

// A field for a password, a one-time code or a payment card, by its type, its autocomplete or its words.
api.focusIsPrivate = () => {
  const field = focused();
  const words = [field?.type, field?.autocomplete, field?.name, field?.id, field?.placeholder, field?.ariaLabel, field?.labels?.[0]?.innerText];
  return field?.maxLength === 1
    || /pass(word|code|phrase)|one.?time|otp|2fa|(verification|security|authentication).?code|(\b|_)(pin|cv[cv]|cc-\w+)(\b|_)|card.?n(um|o\b)|credit.?card/i.test(words.join(' '));
};
