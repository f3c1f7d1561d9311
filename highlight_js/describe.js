// What an element is and what it is called.

const INPUT_ROLES = {
  button: 'button', submit: 'button', reset: 'button', image: 'button', file: 'button', checkbox: 'checkbox',
  radio: 'radio', range: 'slider', number: 'spinbutton', search: 'searchbox',
};
const TAG_ROLES = {
  button: 'button', summary: 'button', textarea: 'textbox', option: 'option', img: 'img', canvas: 'canvas',
  h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading', h6: 'heading',
};
const CONTROL_ROLES = new Set([
  'button', 'link', 'checkbox', 'radio', 'switch', 'tab', 'menuitem', 'menuitemcheckbox', 'menuitemradio', 'option',
  'treeitem', 'textbox', 'searchbox', 'combobox', 'spinbutton', 'slider',
]);
const TEXT_ROLES = new Set(['textbox', 'searchbox', 'combobox', 'spinbutton']);
const FIELDS = 'input,select,textarea';
const LONGEST_NAME = 200;

const fieldsIn = box => box.querySelectorAll('input:not([type=hidden]),select,textarea').length;
const isEditingHost = element => element.isContentEditable && !element.parentElement?.isContentEditable;
const isEditable = element => element.isContentEditable || element.localName === 'textarea'
  || (element.localName === 'input' && TEXT_ROLES.has(INPUT_ROLES[element.type] ?? 'textbox'));
const isField = element => isEditingHost(element)
  || (element.matches(FIELDS) && (INPUT_ROLES[element.type] !== 'button' || element.type === 'file'));

function roleOf(element) {
  const given = element.getAttribute('role')?.trim().split(/\s+/)[0];
  if (given && given !== 'none' && given !== 'presentation') return given;
  const tag = element.localName;
  if (tag === 'input') return element.list ? 'combobox' : INPUT_ROLES[element.type] ?? 'textbox';
  if (tag === 'select') return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
  if (tag === 'a' || tag === 'area') return element.hasAttribute('href') ? 'link' : 'generic';
  return isEditingHost(element) ? 'textbox' : TAG_ROLES[tag] ?? 'generic';
}

const isWidget = element => element.localName === 'select' || CONTROL_ROLES.has(roleOf(element));

function isControl(element) {
  if (isWidget(element)) return true;
  if (element === document.body || element === document.documentElement || element.localName === 'label') return false;
  if (element.onclick || element.ondblclick || element.getAttribute('draggable') === 'true') return true;
  const parent = parentOf(element);
  return getComputedStyle(element).cursor === 'pointer' && !(parent && getComputedStyle(parent).cursor === 'pointer');
}

// The control that a click on `element` works, if any.
function controlFor(element) {
  const widget = closest(element, at => isWidget(at) || (at.localName === 'label' && at.control));
  if (widget) return widget.localName === 'label' ? widget.control : widget;
  const custom = closest(element, isControl);
  return custom && custom.getElementsByTagName('*').length < 40 ? custom : null; // not a container that delegates
}

// The drawn box of a styled list whose input is a speck, or shares its place with the chosen entry.
// Otherwise the input itself, even a transparent one: a click on its label would not open the list.
function boxAround(input) {
  let buried = input.getBoundingClientRect().width < 3;
  for (let at = input, up = 0; at && up < 7; at = parentOf(at), up++) {
    if (at.offsetHeight > 100 || at.querySelector('label') || fieldsIn(at) > 1) break;
    const style = getComputedStyle(at);
    if (parseFloat(style.borderBottomWidth)) return buried ? at : input;
    buried ||= style.position === 'absolute';
  }
  return null;
}

// What a person sees of a control: a styled checkbox is often a hidden input with a visible label.
function surfaceOf(element) {
  if (element.localName === 'input') {
    const drawn = element.role === 'combobox' ? boxAround(element)
      : element.type === 'range' && getComputedStyle(element).clip !== 'auto' && !element.labels.length && parentOf(element);
    if (drawn && isRendered(element)) return drawn;
  }
  if (element.labels?.length) {
    const box = element.getBoundingClientRect();
    const hidden = !isOpaque(element) || box.width < 4 || box.height < 4 || box.right + scrollX < -999;
    if (hidden) return [...element.labels].find(label => isRendered(label) && label.offsetWidth > 1) ?? element;
  }
  return element;
}

function textOf(root, skip = () => false) {
  let text = '';
  const read = element => {
    for (const node of nodesOf(element)) {
      if (text.length > 4 * LONGEST_NAME) return;
      if (node.nodeType === Node.TEXT_NODE) text += node.data.replace(/\s+/g, ' ');
      if (node.nodeType !== Node.ELEMENT_NODE || node.matches(FIELDS) || skip(node)) continue;
      if (node.localName === 'title' ? false : !hasContent(node)) continue;
      const gap = node.localName === 'br' || getComputedStyle(node).display !== 'inline' ? ' ' : '';
      const label = node.getAttribute('aria-label') ?? node.getAttribute('alt');
      text += gap;
      if (label) text += ` ${label} `;
      else read(node);
      text += gap;
    }
  };
  read(root);
  return squeeze(text).slice(0, LONGEST_NAME);
}

const isDecoration = element => element.getAttribute('aria-hidden') === 'true';

function labelOf(element, skip = () => false) {
  const root = element.getRootNode();
  const ids = element.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
  const read = label => (label ? textOf(label, isDecoration) || squeeze(label.textContent) : '');
  return squeeze(ids.map(id => root.getElementById?.(id)).filter(label => !skip(label)).map(read).join(' '))
    || squeeze(element.getAttribute('aria-label'))
    || squeeze([...element.labels ?? []].map(label => textOf(label, isDecoration)).join(' '));
}

// The words beside a field that no markup ties to it: before it, or after a checkbox.
function wordsBeside(element) {
  const sides = element.type === 'checkbox' || element.type === 'radio' ? ['next', 'previous'] : ['previous'];
  for (let at = element, up = 0; at && up < 4; at = parentOf(at), up++) {
    if (up && fieldsIn(at) > Math.max(1, fieldsIn(element))) break;
    for (const side of sides) {
      for (let node = at[`${side}Sibling`], left = 6; node && left--; node = node[`${side}Sibling`]) {
        const isElement = node.nodeType === Node.ELEMENT_NODE;
        if (isElement ? !hasContent(node) : node.nodeType !== Node.TEXT_NODE) continue;
        if (isElement && (node.matches(`${FIELDS},button`) || node.querySelector(`${FIELDS},button`) || node.control)) break;
        const text = isElement ? textOf(node) : squeeze(node.data);
        if (/[\p{L}\p{N}]/u.test(text)) return text.length <= 80 && !/(\S+ ){5}.*[.!]$/.test(text) ? text : ''; // not a sentence
      }
    }
  }
  return '';
}

// A box that is there only to give a control its tooltip.
const wrapperOf = element => (element.parentElement?.title && element.parentElement.childNodes.length === 1
  && isWidget(element) && !isWidget(element.parentElement) ? element.parentElement : null);

// Every name of the element, best first, each with the kind of locator that finds it ('' for its role).
function namesOf(element) {
  const attribute = name => squeeze(element.getAttribute(name));
  const field = isField(element);
  const byRole = roleOf(element) !== 'generic' && element.localName !== 'summary' && element.localName !== 'canvas';
  const buttonText = element.localName === 'input' && !field
    ? element.value || { submit: 'Submit', reset: 'Reset' }[element.type] || '' : '';
  return [
    [labelOf(element), byRole && !field ? '' : 'label'],
    [squeeze(buttonText) || attribute('alt'), ''],
    [field ? '' : textOf(element, isDecoration), byRole ? '' : 'text'],
    [attribute('placeholder') || attribute('aria-placeholder') || attribute('data-placeholder'), 'placeholder'],
    [attribute('title') || squeeze(element.querySelector(':scope > [title]')?.title), 'title'],
    [field || TEXT_ROLES.has(roleOf(element)) ? wordsBeside(element) : '', 'beside'],
    [field ? '' : textOf(element), 'text'],
    [element.role === 'combobox' ? labelOf(element, label => holds(element, label)) : '', 'label'], // without its value
    [wrapperOf(element) ? squeeze(wrapperOf(element).title) : '', 'title'],
  ].filter(([name]) => name);
}

const nameOf = element => namesOf(element)[0]?.[0] ?? '';

// A CSS selector from attributes that an author chose. Ids that look generated do not count.
function keyOf(element) {
  for (const name of ['data-testid', 'data-test', 'data-cy', 'name', 'id']) {
    const value = element.getAttribute(name);
    if (value && (name === 'name' || !/[\d:«]/.test(value))) return `[${name}=${stringify(value)}]`;
  }
  return iconOf(element);
}

function iconOf(element) {
  const icon = element.childElementCount < 4 && element.querySelector('img[src],use[href],path[d],i[class]');
  if (!icon) return '';
  if (icon.localName === 'i') return `:has(i${[...icon.classList].map(name => `.${CSS.escape(name)}`).join('')})`;
  const [attribute, test, value] = {
    img: () => ['src', '*=', icon.getAttribute('src').split('?')[0].split('/').pop().slice(-60)],
    use: () => ['href', '$=', icon.getAttribute('href').replace(/^[^#]*/, '')],
    path: () => ['d', '^=', icon.getAttribute('d').slice(0, 40)],
  }[icon.localName]();
  return `:has(${icon.localName}[${attribute}${test}${stringify(value)}])`;
}

function doingOf(element) {
  const href = element.localName === 'a' ? element.getAttribute('href') : null;
  if (href && !/^(#?!?$|javascript:)/i.test(href) && !element.onclick) return element.href;
  const submits = element.form && element.type === 'submit' && !element.onclick && !hasClickListener.has(element);
  return submits && !element.closest('tr,li,article')
    ? [refOf(element.form), element.name, element.value, element.getAttribute('formaction')].join(' ') : '';
}

function valueOf(element) {
  if (element.localName === 'select') return [...element.selectedOptions].map(option => option.label).join(', ');
  if (element.type === 'password') return null;
  if (!element.matches(FIELDS) && roleOf(element) === 'slider') return element.getAttribute('aria-valuenow');
  if (isEditingHost(element)) return element.innerText.replace(/\n$/, '');
  return isEditable(element) || element.type === 'range' ? element.value ?? null : null;
}

function checkedOf(element) {
  if (element.type === 'checkbox' || element.type === 'radio') return element.checked;
  const state = element.getAttribute('aria-checked') ?? element.getAttribute('aria-pressed')
    // In a list of one choice, aria-selected often marks only the highlighted entry.
    ?? (element.matches('[aria-multiselectable=true] [role=option]') ? element.getAttribute('aria-selected') : null);
  return state === null ? null : state === 'true';
}

function expandedOf(element) {
  if (element.localName === 'summary') return element.parentElement.open ?? null;
  const state = element.closest('[aria-expanded]')?.getAttribute('aria-expanded');
  return state ? state === 'true' : null;
}

const isDisabled = element => element.matches(':disabled') || !!element.closest('[aria-disabled=true]');

// Clocks and countdowns tick without making a control another control.
const TICKING = /\d+:\d\d(:\d\d)?(\.\d+)?|\d+ ?(ms|s|sec|seconds?|m|min|minutes?|h|hours?)\b|\d{10,}/gi;
const steady = text => text.replace(TICKING, '#');

// What the element is and which row it is in, whatever state it has.
function meaningOf(element, memo = new Map()) {
  const name = nameOf(element);
  return meaningFrom(roleOf(element), name, rowOf(element, name, memo));
}

function meaningFrom(role, name, row) {
  const texts = (row?.pieces ?? []).map(piece => steady(piece.text));
  const key = texts.filter((text, index) => /\p{L}/u.test(text) || (index === 0 && /^#?\d+$/.test(text)))
    .map((text, index) => (index < 2 ? text : text.replace(/[\d.,]+/g, '#'))); // further along are live figures
  return [role, steady(name), key];
}

// A page may reuse an element for another label or row after it was described.
const describedAs = new WeakMap();
const keepsMeaning = element => describedAs.get(element) === stringify(meaningOf(element));

function describe(element, memo = new Map()) {
  const names = namesOf(element);
  const [name, foundBy] = names[0] ?? ['', ''];
  const [role, row] = [roleOf(element), rowOf(element, name, memo)];
  describedAs.set(element, stringify(meaningFrom(role, name, row)));
  return {
    ref: refOf(element),
    role,
    name,
    found_by: foundBy,
    aliases: [...new Set(names.map(([alias]) => alias))].slice(1),
    kind: element.localName === 'input' ? element.type : element.localName,
    key: keyOf(element),
    does: doingOf(element),
    control: isControl(element) || hasClickListener.has(element),
    editable: isEditable(element) && !element.readOnly,
    disabled: isDisabled(element),
    checked: checkedOf(element),
    focused: element === focused(),
    expanded: expandedOf(element),
    value: valueOf(element)?.slice(0, 2000) ?? null,
    options: [...(element.localName === 'select' ? element : element.list)?.options ?? []].slice(0, 500)
      .map(option => (element.list ? option.value : option.label)),
    ...contextOf(element, row, memo),
  };
}

// The last resort of a Playwright locator, whose CSS engine enters open shadow roots.
api.cssPath = ref => {
  const steps = [];
  for (let at = byRef(ref); at; at = at.parentElement ?? at.getRootNode().host) {
    const key = keyOf(at);
    if (key.startsWith('[') && at.getRootNode().querySelectorAll(key).length === 1) return [key, ...steps].join(' > ');
    steps.unshift(`${CSS.escape(at.localName)}:nth-child(${[...at.parentNode.children].indexOf(at) + 1})`);
  }
  return steps.join(' > ');
};
