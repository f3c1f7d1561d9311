// Elements anywhere in the document, by the words that a person would use for them. Linear in the page's size.

// Beyond this many, only those near the words that were asked for are described with their surroundings.
const MOST_DESCRIBED = 200;
const NAMED = '[aria-label],[title],[alt],[onclick],[tabindex="0"]';

const compact = cached(text => fold(text).replaceAll(' ', ''));

function isReadable(element) {
  if (element.localName === 'option') return !!element.closest('select[multiple],select[size]') && isRendered(element);
  if (isField(element) && isBacking(element)) return false;
  const surface = surfaceOf(element);
  if (!isRendered(surface) || isOutOfSight(surface) && !surface.matches(FIELDS)) return false;
  const box = boxOf(surface);
  const hasArea = (box.width > 1 && box.height > 1) || surface.firstElementChild?.getBoundingClientRect().width > 1;
  return hasArea && box.right + scrollX > -999;
}

// The innermost elements that hold the whole phrase.
function holdersOf(phrase, hosts) {
  const holders = [];
  const search = element => {
    if (UNREAD.has(element.localName) || element.matches('select,textarea') || !compact(element.textContent).includes(phrase)) return false;
    let deeper = false;
    for (let child = element.firstElementChild; child; child = child.nextElementSibling) deeper = search(child) || deeper;
    if (!deeper || compact(ownText(element)).includes(phrase)) holders.push(element);
    return true;
  };
  if (document.body) search(document.body);
  for (const host of hosts) for (const child of shadowOf(host).children) search(child);
  return holders;
}

// Working out an element's names costs far more than this look at what they could be made of.
function mayBeCalled(element, phrase) {
  if (element.matches(`${CORES},[aria-labelledby],[aria-checked],[role=group],[role=listbox],[tabindex="0"]`) || element.editContext) return true;
  if (element.ariaHasPopup || element.parentElement?.ariaHasPopup) return true;
  if (!element.textContent.trim() || element.getRootNode() !== document || labelsOf(element).length) return true;
  if (element.firstElementChild && element.querySelector('[aria-label],[alt],[title],slot')) return true;
  const attributes = ['aria-label', 'title', 'alt'].map(name => element.getAttribute(name) ?? '');
  return compact(`${element.textContent} ${attributes.join(' ')} ${element.parentElement?.title} ${tooltipOf(element)}`).includes(phrase);
}

const isCalled = (element, phrase) => mayBeCalled(element, phrase)
  && [...namesOf(element).map(([name]) => name), segmentsOf(element).plain_name ?? '', spokenNameOf(element)].some(name => compact(name).includes(phrase));

// An emphasised word is no target by itself, and nor is a word of a row's or a control's text.
function wholeTextAround(holder, control) {
  if (isApart(holder) || isControl(holder) || hasClickListener.has(holder)) return holder;
  const line = closest(holder, isApart);
  const partOfName = control || holder.matches('b,strong,em,i,u,mark') || holder.closest(ROWS);
  return line && partOfName ? line : holder;
}

function textTargets(phrase, role, hosts) {
  return holdersOf(phrase, hosts).filter(isRendered).flatMap(holder => {
    const control = controlFor(holder);
    if (role) return [holder, control].filter(element => element && roleOf(element) === role);
    const text = wholeTextAround(holder, control);
    // Text inside a large clickable card is a target of its own, and so is a chosen entry or a line of an editor.
    const own = !control || (!isWidget(control) && !holds(text, control) && compact(nameOf(control)) !== phrase)
      || (kindOf(control) && kindOf(control) !== 'tick' && !isCalled(control, phrase) && !holder.closest('label'));
    return own ? [text] : [control];
  });
}

// Of nested elements that read the same, such as a link in a tab, the inner one stands for both.
function withoutWrappers(elements) {
  const [all, wrappers] = [new Set(elements), new Set()];
  for (const element of elements) {
    wrappers.add(wrapperOf(element));
    const outer = [...climb(parentOf(element), 12)].find(at => all.has(at));
    if (outer && namesOf(outer).some(([name]) => fold(name) === fold(nameOf(element)))) {
      wrappers.add(isControl(outer) && !isWidget(element) && !kindOf(element) ? element : outer);
    }
  }
  return elements.filter(element => !wrappers.has(element));
}

function worthDescribing(elements, phrase, role, near) {
  if (elements.length <= MOST_DESCRIBED) return new Set(elements);
  const boxAround = element => element.closest(ROWS) ?? [...climb(element, 6, at => at.childElementCount < 20)].at(-1) ?? element;
  const nearby = near && elements.filter(element => partsOfRow(boxAround(element)).some(part => compact(part.textContent).includes(near)));
  if (near && nearby.length) return new Set(nearby);
  if (role || (near && compact(document.body.textContent).includes(near))) return new Set(elements);
  const shortest = elements.filter(element => compact(nameOf(element)).length <= phrase.length + 2);
  return new Set([...elements.slice(0, 10), ...shortest.slice(0, 10)]);
}

api.find = (text, role, near) => {
  const phrase = compact(text);
  const found = new Set();
  const [frames, hosts, order] = [[], [], new Map()];
  for (const element of everyElement()) {
    order.set(element, order.size);
    if (shadowOf(element)) hosts.push(element);
    if (isFrame(element) && isRendered(element) && element.offsetWidth > 1) frames.push(namedFrame(element));
    if (role ? roleOf(element) !== role : !isWidget(element) && !element.matches(NAMED) && element.role !== 'listbox') continue;
    if (!role && coreOf(element) !== element) continue;
    const unnamed = !isWidget(element) && !element.matches('[aria-label],[title]');
    if (unnamed && (role === 'generic' ? phrase || element.textContent.trim() : element.tabIndex === 0 && !element.onclick && !role && !kindOf(element))) {
      if (!isDrawnList(element)) continue;
    }
    // An editor that fills a frame is called what its frame is called, which only the outer page knows.
    if (!phrase || isCalled(element, phrase) || (element === document.body && element.isContentEditable)) found.add(element);
  }
  if (phrase && (!role || role === 'generic')) {
    for (const element of textTargets(phrase, role, hosts)) found.add(element);
    if (role) for (const element of order.keys()) {
      if (roleOf(element) === role && element.childElementCount && element.childElementCount < 10
        && isControl(element) && isCalled(element, phrase)) found.add(element);
    }
  }
  const readable = [...found].filter(isReadable).sort((one, other) => order.get(one) - order.get(other));
  const elements = phrase && (!role || role === 'generic') ? withoutWrappers(readable) : readable;
  const inFull = worthDescribing(elements, phrase, role, compact(near));
  return {
    frames,
    elements: elements.map(element => Object.assign((inFull.has(element) ? describe : describeBriefly)(element),
      isBehindModal(surfaceOf(element)) && { covered: true })),
  };
};

function namedFrame(frame) {
  const labels = backingOf(frame) ? labelsOf(backingOf(frame)).map(label => readLabel(label)) : [];
  const names = [...labels, ...tiedLabelsOf(frame), frame.title, labels.length ? '' : wordsOf(nodeBeside(frame))];
  return { ...frameBox(frame), names: names.filter(Boolean), covered: isBehindModal(frame) };
}

api.query = selector => {
  try {
    return [...document.querySelectorAll(selector)].filter(isReadable).slice(0, 5).map(element => describe(element));
  } catch {
    return null;
  }
};
