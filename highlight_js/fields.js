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

api.focus = () => {
  const element = focused();
  if (!element) return {};
  const moved = !!seen && seen.focus !== undefined && seen.focus !== element;
  if (isFrame(element)) return { frame: frameBox(element), stale: moved };
  if (element === document.body && !element.isContentEditable) return { stale: moved };
  const rerendered = moved && seen.entries.some(entry =>
    entry.control && entry.control === seen.focus && !entry.control.isConnected
    && entry.signature === signatureOf(element, new Map()));
  return {
    element: describe(element),
    stale: moved && !rerendered,
    multiline: element.localName === 'textarea' || element.isContentEditable,
    oneCharacter: element.maxLength === 1,
    password: element.type === 'password' || /(current|new)-password/.test(element.autocomplete ?? ''),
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

api.state = (ref, thorough) => {
  const element = byRef(ref);
  const floats = at => at.matches(DIALOGS) || /fixed|sticky/.test(getComputedStyle(at).position);
  return element && {
    value: valueOf(element),
    checked: checkedOf(element),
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

api.choose = (ref, index, label) => {
  const select = byRef(ref);
  const option = select?.options[index];
  if (option?.label !== label || select.matches(':disabled')) return false;
  select.focus();
  if (option.selected) return true;
  enter({ action, chain: [] });
  option.selected = true;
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

api.focusOn = ref => byRef(ref)?.focus();

api.selectContent = () => {
  const element = focused();
  if (element.select) element.select();
  else getSelection().selectAllChildren(element);
};

api.caretToEnd = () => getSelection().modify('move', 'forward', 'documentboundary');
