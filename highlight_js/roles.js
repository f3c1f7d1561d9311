// What an element is, by its own markup.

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

const fieldsIn = cached(box => box.querySelectorAll('input:not([type=hidden]),select,textarea').length);
const isEditingHost = element => element.isContentEditable && !element.parentElement?.isContentEditable;
const isEditable = element => element.isContentEditable || !!element.editContext || element.localName === 'textarea'
  || (element.localName === 'input' && TEXT_ROLES.has(INPUT_ROLES[element.type] ?? 'textbox'));
const isField = element => isEditingHost(element) || !!element.editContext
  || (element.matches(FIELDS) && (INPUT_ROLES[element.type] !== 'button' || element.type === 'file'));

function roleOf(element) {
  const given = element.getAttribute('role')?.trim().split(/\s+/)[0];
  if (given && given !== 'none' && given !== 'presentation') return given;
  const tag = element.localName;
  if (tag === 'input') return element.list ? 'combobox' : INPUT_ROLES[element.type] ?? 'textbox';
  if (tag === 'select') return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
  if (tag === 'a' || tag === 'area') return element.hasAttribute('href') ? 'link' : 'generic';
  return isEditingHost(element) || element.editContext ? 'textbox' : TAG_ROLES[tag] ?? 'generic';
}

// A date or a time whose parts are edited one by one.
const sectionsIn = group => [...group.querySelectorAll('[role=spinbutton]:not(input)')];
const isSectioned = element => element.role === 'group' && sectionsIn(element).length > 1
  && !sectionsIn(element).some(section => section.parentElement.closest('[role=group]') !== element);

// A list that shows its entries all the time. One that says whether it is expanded is a drop-down.
const isStandingList = element => roleOf(element) === 'listbox' && element.ariaExpanded === null;

const isWidget = element => element.localName === 'select' || CONTROL_ROLES.has(roleOf(element)) || isSectioned(element)
  || element.matches('[role=listbox][aria-expanded]');

function isControl(element) {
  if (isWidget(element)) return true;
  if (element === document.body || element === document.documentElement || element.localName === 'label') return false;
  if (element.onclick || element.ondblclick || element.getAttribute('draggable') === 'true') return true;
  const parent = parentOf(element);
  return styleOf(element).cursor === 'pointer' && !(parent && styleOf(parent).cursor === 'pointer');
}

function checkedOf(element) {
  // A script that keeps aria-checked up to date may let the native state drift.
  if ((element.type === 'checkbox' || element.type === 'radio') && !statesItsTick.has(element)) return element.checked;
  const state = element.getAttribute('aria-checked') ?? element.getAttribute('aria-pressed')
    // In a list of one choice, aria-selected often marks only the highlighted entry.
    ?? (element.matches('[aria-multiselectable=true] [role=option]') ? element.getAttribute('aria-selected') : null);
  return state === null ? null : state === 'true';
}

function expandedOf(element) {
  if (element.localName === 'summary') return element.parentElement.open ?? null;
  // A panel that is open says nothing about a button in it.
  const owner = element.closest('[aria-expanded]');
  const isOwn = owner && (!isWidget(element) || owner === element || isWidget(owner) || owner.querySelectorAll('a[href],button,input').length === 1);
  return isOwn && owner.ariaExpanded ? owner.ariaExpanded === 'true' : null;
}

const isDisabled = element => element.matches(':disabled') || !!element.closest('[aria-disabled=true]');
