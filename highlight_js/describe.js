// An element as Python gets it.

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
  const href = element instanceof HTMLAnchorElement ? element.getAttribute('href') : null;
  if (href && !/^(#?!?$|javascript:)/i.test(href) && !element.onclick) return element.href;
  const submits = element.form && element.type === 'submit' && !element.onclick && !hasClickListener.has(element);
  return submits && !element.closest('tr,li,article')
    ? [refOf(element.form), element.name, element.value, element.getAttribute('formaction')].join(' ') : '';
}

// Clocks and countdowns tick without making a control another control.
const TICKING = /\d+:\d\d(:\d\d)?(\.\d+)?|\d+ ?(ms|s|sec|seconds?|m|min|minutes?|h|hours?)\b|\d{10,}/gi;
const steady = text => text.replace(TICKING, '#');

// What the element is and which row it is in, whatever state it has.
function meaningOf(element) {
  const texts = (rowOf(element)?.pieces ?? []).map(piece => steady(piece.text));
  const key = texts.filter((text, index) => /\p{L}/u.test(text) || (index === 0 && /^#?\d+$/.test(text)))
    .map((text, index) => (index < 2 ? text : text.replace(/[\d.,]+/g, '#'))); // further along are live figures
  return [roleOf(element), steady(nameOf(element)), key];
}

// A page may reuse an element for another label or row after it was described.
const describedAs = new WeakMap();
const briefMeaningOf = element => stringify([steady(nameOf(element)), steady(element.closest(ROWS)?.textContent.slice(0, 200) ?? '')]);
const keepsMeaning = element => [stringify(meaningOf(element)), briefMeaningOf(element)].includes(describedAs.get(element));

// What a person would take the element for, beyond its role.
function looksOf(element) {
  const [role, box] = [roleOf(element), boxOf(element)];
  const plain = role === 'link' || role === 'generic';
  const inStrip = at => [at.previousElementSibling, at.nextElementSibling]
    .some(other => other?.localName === at.localName && Math.abs(boxOf(other).top - boxOf(at).top) < 3 && isApart(at));
  const tests = {
    button: () => plain && isControl(element) && (role === 'generic' || isFilled(element) || hasEdge(element)),
    link: () => element.localName === 'a' || (role === 'generic' && isControl(element) && !isApart(element)),
    tab: () => (plain || element.ariaSelected || element.ariaCurrent) && [...climb(element, 2)].some(inStrip),
    icon: () => box.width < 80 && !runsOf(element, undefined, 1).some(run => /[\p{L}\p{N}]{2}/u.test(run.text)),
    menu: () => !!element.ariaHasPopup || expandedOf(element) !== null,
    calendar: () => opensCalendar(element) && !/yy/i.test(element.placeholder), // and does not say how to type a date
    dressed: () => element.type === 'range' && (surfaceOf(element) !== element || !isOpaque(element)),
    selected: () => !!element.closest('[aria-selected=true]') || (!!element.ariaCurrent && element.ariaCurrent !== 'false'),
    cell: () => [...climb(element, 4)].some(isCell),
  };
  return Object.keys(tests).filter(look => tests[look]());
}

// Enough to match its name. Defaults are left out, since there may be thousands of these.
function describeBriefly(element) {
  const names = namesOf(element);
  const [name, foundBy] = names[0] ?? ['', ''];
  const spoken = spokenNameOf(element);
  const described = {
    name,
    found_by: foundBy,
    aliases: [...new Set(names.map(([alias]) => alias))].slice(1),
    ...segmentsOf(element),
    spoken_name: spoken === name ? '' : spoken,
    kind: element.localName === 'input' ? element.type : element.localName,
    holds: kindOf(element),
    control: isControl(element) || listensAlone(element) || !!kindOf(element),
    editable: (isEditable(element) || isSectioned(element)) && !element.readOnly && element.ariaReadOnly !== 'true'
      && !(element.inputMode === 'none' && kindOf(element) === 'choice'),
    disabled: isDisabled(element),
    focused: element === focused() || (isSectioned(element) && element.contains(focused())),
    landmarks: landmarksOf(element),
    row_number: rowNumberOf(element),
  };
  describedAs.set(element, briefMeaningOf(element));
  const filled = Object.entries(described).filter(([, value]) => value && value.length !== 0);
  return { ref: refOf(element), role: roleOf(element), checked: checkedOf(element) ?? undefined, ...Object.fromEntries(filled) };
}

function describe(element) {
  const described = {
    ...describeBriefly(element),
    key: keyOf(element),
    does: doingOf(element),
    looks: looksOf(element),
    expanded: expandedOf(element),
    value: valueOf(element)?.slice(0, 2000) ?? null,
    options: [...(element.localName === 'select' ? element : element.list)?.options ?? []].slice(0, 500)
      .map(option => (element.list ? option.value : option.label)),
    ...contextOf(element),
  };
  describedAs.set(element, stringify(meaningOf(element)));
  return described;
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

// Selectors for the boxes around an element that hold some text too, innermost first.
api.boxSelectors = (ref, text) => [...climb(parentOf(byRef(ref)), 12)].filter(box => compact(box.textContent).includes(compact(text))).slice(0, 3)
  .flatMap(box => [...box.matches('div,span') ? [] : [''], ...[...box.classList].filter(name => /^[a-z][a-z_-]+$/i.test(name)).slice(0, 2).map(name => `.${name}`)]
    .map(name => box.localName + name));
