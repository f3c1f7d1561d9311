// What an element is called.

// An element's own `labels` searches the whole document each time.
const labelIndex = cached(root => {
  const index = new Map();
  for (const label of root.querySelectorAll('label')) {
    let target = label.control ?? (label.htmlFor && root.getElementById?.(label.htmlFor));
    // A second label for one field may be a slip, meant for the unlabelled field that follows it.
    if (index.has(target) && label.htmlFor && isEditable(target)) target = unlabelledFieldAfter(label) ?? target;
    if (target) index.set(target, [...index.get(target) ?? [], label]);
  }
  return index;
});

function unlabelledFieldAfter(label) {
  const fields = label.parentElement?.parentElement?.querySelectorAll('input:not([type=hidden]),textarea') ?? [];
  const next = [...fields].find(field => label.compareDocumentPosition(field) & Node.DOCUMENT_POSITION_FOLLOWING);
  return next && !next.labels.length && !next.matches('[aria-label],[aria-labelledby]') && isRendered(next) && isRendered(label) ? next : null;
}

const labelsOf = element => labelIndex(element.getRootNode()).get(element) ?? [];

const readLabel = (label, skip = () => false) => textOf(label, element => isDecoration(element) || skip(element));

// As a screen reader says it, which for a list often includes the chosen entry.
function spokenLabelOf(element) {
  return squeeze(referredTo(element, 'aria-labelledby').map(label => label.ariaLabel || readLabel(label) || label.textContent).join(' '))
    || squeeze(element.getAttribute('aria-label'))
    || squeeze(labelsOf(element).map(label => label.ariaLabel || readLabel(label)).join(' '));
}

const isPartOf = (core, element) => holds(listAround(core) ?? core, element) || (!!element.closest('a') && coreOf(element.closest('a')) === core);

// Every label that markup ties to the element, best first, without the control's own value.
const tiedLabelsOf = cached(element => {
  const isList = kindOf(element) === 'choice' || kindOf(element) === 'date';
  const frame = isList || kindOf(element) === 'editor' ? surfaceOf(element) : element;
  const withoutValue = label => readLabel(label, part => part === frame) || readLabel(label);
  const tied = referredTo(element, 'aria-labelledby').filter(label => !(isList && isPartOf(element, label)));
  return [
    tied.map(label => label.ariaLabel || readLabel(label) || label.textContent).filter((text, at, all) => all.indexOf(text) === at).join(' '),
    // A list's aria-label may only repeat the entry that it shows.
    isList && element.role === 'combobox' && squeeze(element.textContent) === element.ariaLabel ? '' : element.getAttribute('aria-label'),
    labelsOf(element).map(withoutValue).join(' '),
    ...labelsOf(element).length > 1 ? labelsOf(element).map(withoutValue) : [],
  ].map(squeeze).filter(Boolean);
});

// The labels of a control's other parts: its box, its group, its component and its hidden field.
function borrowedLabelsOf(core) {
  const boxes = [...climb(parentOf(core), 7, at => isAlone(core, at))];
  const named = boxes.filter(at => at.matches('[aria-labelledby]:not([role],section,form,dialog),[role=group],[role=combobox],[role=application]') || shadowOf(at) || holds(surfaceOf(core), at) || labelsOf(at).length);
  const wrapping = boxes.filter(at => at.localName === 'label' && at.control !== core && !at.htmlFor);
  const backing = tiedLabelsOf(core).length && core.matches(FIELDS) && labelsOf(core).length ? null : backingOf(core);
  return [
    ...backing ? labelsOf(backing).filter(isRendered).map(label => readLabel(label, part => part === surfaceOf(core))) : [],
    ...named.flatMap(tiedLabelsOf),
    ...wrapping.map(label => readLabel(label, part => part === surfaceOf(core))),
    backing?.getAttribute('aria-label'),
  ].filter(Boolean);
}

const labelOf = element => tiedLabelsOf(element)[0] ?? (kindOf(element) ? borrowedLabelsOf(element)[0] : '') ?? '';

const TICKS = '[role=checkbox],[role=switch],[role=radio]';

// The node with the words beside a field that no markup ties to it: before it, or after a checkbox.
function nodeBeside(box, sides = ['previous']) {
  const own = Math.max(1, coresIn(box).length);
  for (const at of climb(box, 9, each => each === box || coresIn(each).length <= own)) {
    for (const side of sides) {
      for (let node = at[`${side}Sibling`], left = 6; node && left--; node = node[`${side}Sibling`]) {
        if (node.nodeType === Node.TEXT_NODE && /[\p{L}\p{N}]/u.test(node.data)) return node;
        if (node.nodeType !== Node.ELEMENT_NODE || !hasContent(node) || isUnseen(node) || isBacking(node)) continue;
        if (isDecoration(node) && !/\p{L}/u.test(node.textContent)) continue; // an editor's line numbers
        if (node.matches('button,[type=submit],[type=button]') && /:\s*$/.test(node.value || node.textContent)) return node; // "Go to:"
        if (node.matches(`${CORES},${TICKS},${ENTRIES}`) || coresIn(node).length || node.querySelector(TICKS) || (node.control && !holds(at, node.control) && !isBacking(node.control))) return null;
        const buttons = node.matches('button,[role=toolbar],[role=menubar]') || node.querySelector('button');
        if (buttons && (node.matches('label') || node.querySelector('label')) || (!buttons && /[\p{L}\p{N}]/u.test(textOf(node)))) return node;
        if (buttons && boxOf(node).height > 60) return null;
      }
    }
  }
  return null;
}

function labelBeside(box) {
  const node = nodeBeside(box);
  return node instanceof Element ? (node.matches('label') ? node : node.querySelector('label')) : null;
}

function wordsOf(node) {
  const text = !node ? '' : node instanceof Element ? readLabel(node, part => part.matches('button')) || textOf(node) || (node.value ?? '') : squeeze(node.data);
  return text.length <= 80 && !/(\S+ ){4}.*[.!]$/.test(text) ? text : ''; // not a sentence
}

function wordsBeside(core) {
  if (labelsOf(core).some(label => isRendered(label) && (holds(label, core) || wordsOf(label) || kindOf(core) === 'tick')) || referredTo(core, 'aria-labelledby').some(label => isRendered(label) && !holds(core, label))) return '';
  const kind = kindOf(core);
  const box = kind === 'tick' ? core : surfaceOf(core);
  const after = kind === 'tick' && nodeBeside(box, ['next']);
  const onItsLine = after && (!hasSize(box) || textBox(after).top < boxOf(box).bottom);
  const inside = box !== core && [...box.querySelectorAll('label')].find(label => !label.control && isRendered(label) && !hangsOutOf(box, label));
  const node = onItsLine ? after : inside || nodeBeside(box);
  const words = wordsOf(node);
  // The label of a field that has gone must not pass to a neighbour with a name of its own.
  const orphan = node?.htmlFor && !node.control && !holds(core.getRootNode().getElementById?.(node.htmlFor), core);
  const own = core.getAttribute('aria-label') ?? (orphan ? core.placeholder : '');
  const keepsOwn = own && !fold(own).includes(fold(words)) && (orphan || /text|tick/.test(kind));
  return keepsOwn && !(node instanceof Element && isFormItem(commonAncestor(node, core), core)) ? '' : words;
}

// One of several boxes of the same build, each with a label and one control.
const isFormItem = (box, core) => !!box && isAlone(core, box) && box.querySelectorAll('label').length === 1
  && [box.previousElementSibling, box.nextElementSibling].some(other => other?.localName === box.localName
    && other.classList[0] === box.classList[0] && other.querySelector('label'));

// A box that is there only to give a control its tooltip.
const wrapperOf = element => (element.parentElement?.title && element.parentElement.childNodes.length === 1
  && isWidget(element) && !isWidget(element.parentElement) ? element.parentElement : null);

// Scripted tooltips keep their words in an attribute of their own.
const tooltipOf = element => (!element.hasAttributes() ? '' : squeeze(element.getAttributeNames().filter(name => /^data-(.*original-title|tooltip(-content)?|tip)$/.test(name))
  .map(name => element.getAttribute(name)).find(text => /\p{L}/u.test(text) && text !== 'true')));

// Words that a style sheet writes into a control.
const styledWordsOf = element => (isWidget(element) ? ['::before', '::after'] : [])
  .map(part => getComputedStyle(element, part).content.match(/^"(.*\p{L}{2}.*)"$/u)?.[1]).find(Boolean);

// Every name of the element, best first, each with the kind of locator that finds it ('' for its role).
const namesOf = cached(element => {
  const attribute = name => squeeze(element.getAttribute(name));
  const kind = kindOf(element);
  const field = isField(element);
  const holdsValue = field || (!!kind && kind !== 'tick');
  const byRole = roleOf(element) !== 'generic' && element.localName !== 'summary' && element.localName !== 'canvas';
  const buttonText = element.localName === 'input' && !field
    ? element.value || { submit: 'Submit', reset: 'Reset' }[element.type] || '' : '';
  const ownWords = holdsValue ? '' : textOf(element, isDecoration);
  const needsWords = holdsValue || (kind === 'tick' && !ownWords);
  const shown = kind === 'choice' && element.localName !== 'select' && !isStandingList(element);
  return [
    ...tiedLabelsOf(element).map(label => [label, byRole && !field ? '' : 'label']),
    ...(needsWords ? borrowedLabelsOf(element) : []).map(label => [label, 'beside']),
    [squeeze(buttonText) || attribute('alt'), ''],
    [ownWords, byRole ? '' : 'text'],
    [attribute('placeholder') || attribute('aria-placeholder') || attribute('data-placeholder'), 'placeholder'],
    [attribute('title') || squeeze(element.querySelector(':scope > [title]')?.title), 'title'],
    [tooltipOf(element), 'beside'],
    [needsWords ? wordsBeside(element) : '', 'beside'],
    [needsWords ? columnOf(element) : '', 'beside'],
    [shown ? runsOf(surfaceOf(element)).filter(run => covers(boxOf(surfaceOf(element)), ...middleOf(textBox(run.first))))[0]?.text : '', 'text'],
    [element.localName === 'select' && element.selectedIndex === 0 && !element.value ? element.options[0].label : '', 'beside'],
    [holdsValue ? '' : textOf(element), 'text'],
    [holdsValue || ownWords ? '' : styledWordsOf(element), 'beside'],
    [wrapperOf(element) ? squeeze(wrapperOf(element).title) : '', 'title'],
  ].filter(([name]) => name);
});

const nameOf = element => namesOf(element)[0]?.[0] ?? '';

const spokenNameOf = element => (kindOf(element) === 'choice' ? spokenLabelOf(element) || textOf(element, isDecoration)
  : element.hasAttribute('aria-labelledby') || labelsOf(element).length ? spokenLabelOf(element) : '');

const COUNT = /^\(?\d[\d.,]*[k+]?\)?$/i;

// The parts of a compound label, and what is left of it without icons, counts and keys.
function segmentsOf(element) {
  const holder = isField(element) || /choice|range|date/.test(kindOf(element)) ? labelsOf(element)[0] : element;
  // The texts of a container are things of their own, and no parts of its name.
  if (!holder?.firstElementChild || (holder === element && !isWidget(element) && (!isControl(element) || element.querySelector(ROWS)))) return {};
  const frame = holder !== element && kindOf(element) !== 'tick' && surfaceOf(element);
  const runs = runsOf(holder, part => isDecoration(part) || part === frame || (part !== element && part.matches('button,[role=menu],[role=group],label a:not([href])')), 12);
  const words = runs.filter(run => !COUNT.test(run.text) && !run.element.closest('kbd'));
  return { plain_name: (words.length ? words : runs).map(run => run.text).join(' '), segments: runs.length > 1 ? words.map(run => run.text) : [] };
}

// Without the help text that a label may hold.
const shortNameOf = cached(element => (labelsOf(element).length && (segmentsOf(element).segments?.[0] || readLabel(labelsOf(element)[0], part => part === surfaceOf(element)))) || nameOf(element));
