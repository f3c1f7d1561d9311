// Elements anywhere in the document, by the words that a person would use for them.

const MOST_FOUND = 3000;

function isReadable(element) {
  if (element.localName === 'option') return !!element.closest('select[multiple],select[size]') && isRendered(element);
  const surface = surfaceOf(element);
  if (isField(element) && isDecoration(element) && !isOpaque(surface)) return false; // a styled control's copy for the form
  if (!isRendered(surface)) return false;
  const box = surface.getBoundingClientRect();
  const hasArea = (box.width > 1 && box.height > 1) || surface.firstElementChild?.getBoundingClientRect().width > 1;
  return hasArea && box.right + scrollX > -999 && box.bottom + scrollY > -9999;
}

// The innermost elements that hold the whole phrase.
function holdersOf(phrase) {
  const compact = phrase.replaceAll(' ', '');
  const holders = [];
  const search = element => {
    if (UNREAD.has(element.localName) || element.matches('select,textarea')) return false;
    if (!fold(element.textContent).replaceAll(' ', '').includes(compact)) return false;
    let deeper = false;
    for (const child of element.children) deeper = search(child) || deeper;
    if (!deeper || fold(ownText(element)).includes(phrase)) holders.push(element);
    return true;
  };
  if (document.body) search(document.body);
  for (const host of everyElement()) for (const child of shadowOf(host)?.children ?? []) search(child);
  return holders;
}

function isCovered(element, modal) {
  if (closest(element, at => at.inert) || (modal && !holds(modal, element))) return true;
  const box = surfaceOf(element).getBoundingClientRect();
  const [x, y] = [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
  if (x < 0 || y < 0 || x >= innerWidth || y >= innerHeight || clickPoint(element)) return false;
  // Under a backdrop, as opposed to under a sticky bar or beyond the edge of a pane, which scrolling would mend.
  const over = elementAt(x, y);
  return !!over && !!closest(over, at => !holds(at, element) && at.offsetWidth * at.offsetHeight > innerWidth * innerHeight / 2
    && getComputedStyle(at).position === 'fixed');
}

api.find = (text, role) => {
  const phrase = fold(text);
  const found = new Set();
  const frames = [];
  const order = new Map();
  for (const element of everyElement()) {
    order.set(element, order.size);
    if (isFrame(element) && isRendered(element) && element.offsetWidth > 1) frames.push(frameBox(element));
    if (role ? roleOf(element) !== role : !isWidget(element) && !element.matches('[aria-label],[title],[alt],[onclick]')) {
      continue;
    }
    if (role === 'generic' && !element.matches('[aria-label],[title]') && (phrase || element.textContent.trim())) continue;
    if (!phrase || namesOf(element).some(([name]) => fold(name).includes(phrase))) found.add(element);
  }
  if (phrase && (!role || role === 'generic')) {
    for (const holder of holdersOf(phrase)) {
      const control = controlFor(holder);
      // Text inside a large clickable card is a target of its own.
      const own = !control || (!isWidget(control) && fold(nameOf(control)) !== phrase);
      for (const element of role ? [holder, control] : [own ? holder : control]) {
        if (element && (!role || roleOf(element) === role)) found.add(element);
      }
    }
    if (role) for (const element of order.keys()) {
      if (roleOf(element) === role && element.childElementCount && element.childElementCount < 10
        && fold(element.textContent).includes(phrase.split(' ')[0]) && controlFor(element) === element) found.add(element);
    }
  }
  const modal = [...document.querySelectorAll('dialog:modal,[aria-modal=true]')].filter(isOpaque).pop();
  const memo = new Map();
  const readable = [...found].filter(isReadable).sort((one, other) => order.get(one) - order.get(other));
  // Of nested elements that read the same, such as a link in a tab, the inner one stands for both.
  const wrappers = new Set();
  for (const element of phrase ? readable : []) {
    wrappers.add(wrapperOf(element));
    const outer = closest(parentOf(element), at => found.has(at));
    if (outer && fold(nameOf(outer)) === fold(nameOf(element))) {
      wrappers.add(isControl(outer) && !isWidget(element) ? element : outer);
    }
  }
  const elements = readable.filter(element => role && role !== 'generic' ? true : !wrappers.has(element));
  return {
    frames,
    tooMany: !!phrase && elements.length > MOST_FOUND,
    elements: elements.slice(0, MOST_FOUND).map(element => ({ ...describe(element, memo), covered: isCovered(element, modal) })),
  };
};

api.query = selector => {
  try {
    return [...document.querySelectorAll(selector)].filter(isReadable).slice(0, 5).map(element => describe(element));
  } catch {
    return null;
  }
};
