// One look at the viewport: what the screenshot shows, remembered for the check before a click, and the marks.

const LARGE_PAGE = 3000;
const BLOCK = 16;
let seen = null;
let strays = null; // on-screen descendants of off-screen boxes, such as a fixed button in a footer

// 0 for a box that may show, else the side of the viewport that it lies beyond.
function sideOf(box) {
  if (!box.width && !box.height) return 0;
  return box.bottom < 0 ? 1 : box.top > innerHeight ? 2 : box.right < 0 ? 3 : box.left > innerWidth ? 4 : 0;
}

// Measuring every element of a large page takes several times as long as a screenshot. It is done once per document;
// later looks skip off-screen branches, and visit the strays and whatever changed.
function elementsInView() {
  const prune = strays !== null && document.getElementsByTagName('*').length > LARGE_PAGE;
  const found = new Map();
  const visited = new Set();
  strays ??= new Set();

  const visit = (element, underOffScreen) => {
    if (UNREAD.has(element.localName) || visited.has(element)) return;
    if (prune) visited.add(element);
    const box = element.getBoundingClientRect();
    const side = sideOf(box);
    if (!side && box.width && box.height) {
      found.set(element, box);
      if (underOffScreen && strays.size < 200) strays.add(element);
      underOffScreen = false;
    }
    if (!element.firstElementChild && !shadowOf(element)) return;
    if (prune && side) {
      const spills = side === 1 ? box.top + element.scrollHeight >= 0 : side === 3 && box.left + element.scrollWidth >= 0;
      if (!spills) return;
    }
    if (prune && !box.width && !box.height && !hasContent(element)) return;
    if (shadowOf(element)) {
      watch(shadowOf(element));
      visitAll(shadowOf(element).children, underOffScreen || !!side);
    }
    visitAll(element.children, underOffScreen || !!side);
  };

  const visitAll = (children, underOffScreen) => {
    const count = children.length;
    const skipping = prune && count > 4 * BLOCK;
    let side = skipping && sideOf(children[0].getBoundingClientRect());
    for (let start = 0; start < count; start += BLOCK) {
      const end = Math.min(start + BLOCK, count);
      const previous = side;
      side = skipping && end < count && sideOf(children[end].getBoundingClientRect());
      if (side && side === previous && start) continue;
      for (let index = start; index < end; index++) visit(children[index], underOffScreen);
    }
  };

  if (document.documentElement) visit(document.documentElement, false);
  for (const element of [...strays, ...touched]) {
    if (!element.isConnected) strays.delete(element);
    else if (prune) visit(element, true);
  }
  touched.clear();
  return found;
}

const signatureOf = (element) => stringify([
  ...meaningOf(element), isDisabled(element), isOpaque(element),
  element.getAttribute('href')?.replace(/\d{10,}/g, '#'), element.type === 'password',
]);

const plainSignature = element =>
  `${element.localName} ${ownText(element).slice(0, 80).replace(/\d+/g, '#')} ${element.getAttribute('alt') ?? ''}`;

function frameBox(element) {
  const box = element.getBoundingClientRect();
  const style = getComputedStyle(element);
  const scale = element.offsetWidth ? box.width / element.offsetWidth : 1;
  const path = (element.getAttribute('src') ?? '').replace(/^(\w+:)?\/\/[^/]*|^(data|blob):.*|[?#].*/gs, '');
  const attribute = ['title', 'aria-label', 'name', 'id']
    .find(name => element.getAttribute(name) && !/\d{3}/.test(element.getAttribute(name)));
  return {
    ref: refOf(element),
    label: attribute ? `${attribute}=${element.getAttribute(attribute)}` : `src=${path.split(/\d{3}/)[0].slice(0, 100)}`,
    left: box.left + (element.clientLeft + parseFloat(style.paddingLeft)) * scale,
    top: box.top + (element.clientTop + parseFloat(style.paddingTop)) * scale,
    scale,
    box: [box.left, box.top, box.right, box.bottom],
  };
}

const SPOTS = [[.5, .5], [.2, .5], [.8, .5], [.5, .2], [.5, .8], [.04, .5], [.96, .5]];

function* spotsIn(boxes, spots) {
  const view = visualViewport;
  for (const box of boxes) {
    const left = Math.max(box.left, view.offsetLeft);
    const top = Math.max(box.top, view.offsetTop);
    const width = Math.min(box.right, view.offsetLeft + view.width) - left;
    const height = Math.min(box.bottom, view.offsetTop + view.height) - top;
    if (width >= 1 && height >= 1) for (const [across, down] of spots) yield { x: left + width * across, y: top + height * down };
  }
}

function reaches(control, { x, y }) {
  const [hit, surface] = [elementAt(x, y), surfaceOf(control)];
  const widget = hit && widgetAround(hit);
  if (widget && (coreOf(widget) === control || widget.control === control)) return true;
  if (kindOf(control) === 'tick' && widget?.matches(ENTRIES) && holds(widget, control)) return true; // its entry takes the click
  if (!holds(surface, hit)) return !!hit && isDressingOf(control, hit);
  // An entry's own checkbox chooses the entry.
  const ticksIt = control.matches(ENTRIES) && widget && kindOf(widget.control ?? widget) === 'tick';
  return ticksIt || !(widget && holds(surface, widget));
}

// The picture that is drawn over a transparent input, in a box that holds nothing else.
function isDressingOf(input, hit) {
  if (!input.matches('input') || isOpaque(input) || widgetAround(hit) !== widgetAround(parentOf(input))) return false;
  return [...climb(parentOf(input), 2, at => fieldsIn(at) === 1)].some(at => holds(at, hit));
}

// A point at which a click works `control`, or null when it is covered or out of view.
function clickPoint(control) {
  const surface = surfaceOf(control);
  // In a field's box, a chosen entry or an icon may have a job of its own. The core or an empty place has none.
  for (const spot of surface === control || kindOf(control) === 'tick' ? [] : spotsIn([boxOf(control), boxOf(surface)], SPOTS)) {
    if (holds(surface, elementAt(spot.x, spot.y)) && holds(elementAt(spot.x, spot.y), control)) return spot;
  }
  const boxes = [...surface.getClientRects()].slice(0, 4);
  if (surface.firstElementChild) boxes.push(boxOf(surface.firstElementChild));
  for (const spot of spotsIn(boxes, SPOTS)) if (reaches(control, spot)) return spot;
  return null;
}

const GRID = [.1, .3, .5, .7, .9].map((across, index) => [across, [.5, .25, .5, .75, .5][index]]);

// By something that floats over it, as opposed to its own rounded corners or a pane's edge.
function isMostlyCovered(control) {
  const surface = surfaceOf(control);
  const isCover = hit => hit && !holds(surface, hit) && !holds(hit, surface) && controlFor(hit) !== control;
  const spots = [...spotsIn([surface.getClientRects()[0] ?? boxOf(surface)], GRID)];
  const covered = some => some.filter(({ x, y }) => isCover(elementAt(x, y))).length;
  // Hit tests are slow on a large page, and a box that covers most of a control covers one of these two.
  return covered([spots[1], spots[3]].filter(Boolean)) > 0 && covered(spots) > GRID.length / 2;
}

function markOf(control) {
  const surface = surfaceOf(control);
  // A transparent native input over a styled box is what a person clicks; any other transparent thing is not there.
  const shows = isOpaque(surface) || (surface.matches(FIELDS) && isOpaque(parentOf(surface)));
  const point = shows && !isBacking(control) && clickPoint(control);
  return point && !isMostlyCovered(control) ? { ...describe(control), point, box: cornersOf(boxOf(surface)) } : null;
}

// A list's arrow, and a link that fills its tab, do what the control around them does.
function repeatsAnother(control, controls) {
  const outer = [...climb(parentOf(control), 6)].find(at => controls.has(at));
  if (outer && (!nameOf(control) && !kindOf(control) && !isWidget(control) || fold(nameOf(outer)) === fold(nameOf(control)))) return true;
  const field = !kindOf(control) && fieldAround(control);
  return !!field && kindOf(field) === 'choice' && controls.has(field) && (!nameOf(control) || control.tabIndex < 0) && !hangsOutOf(surfaceOf(field), control);
}

const listensAlone = element => (hasClickListener.has(element) || element.getAttribute('tabindex') === '0')
  && element !== document.body && !element.matches(`${DIALOGS},[role=tabpanel]`) && element.getElementsByTagName('*').length < 10
  && !element.querySelector(`a,button,${FIELDS}`);

api.look = (withMarks, remember) => {
  if (!remember && !withMarks) return { title: document.title, innerWidth, frames: [], marks: [], panes: [], restless: false };
  const frames = [];
  const controls = new Set();
  const now = { entries: [], focus: focused() };
  if (remember) seen = now;
  for (const [element, box] of elementsInView()) {
    if (!isRendered(element)) continue;
    const stands = (element.localName === 'label' && element.control) || isControl(element) || isDrawnList(element);
    const owner = stands ? controlFor(element) : null;
    const control = owner && (owner === element || isWidget(owner) && !holds(owner, element)) ? owner : null;
    now.entries.push({
      element, box, control, plain: plainSignature(element), signature: control && signatureOf(control),
    });
    if (isFrame(element)) frames.push(frameBox(element));
    else if (control || (withMarks && listensAlone(element) && (controlFor(element) ?? element) === element)) controls.add(control ?? element);
  }
  return {
    title: remember ? api.rest() : document.title,
    innerWidth,
    asksPassword: now.entries.some(({ element }) => element.type === 'password'),
    frames,
    marks: withMarks ? [...controls].filter(control => !repeatsAnother(control, controls)).map(markOf).filter(Boolean) : [],
    panes: paneExtents(now.entries.filter(({ box }) => box.height > innerHeight / 4).map(({ element }) => element)),
    restless: native.now() - restlessAt < 3000 || (!!now.focus && isEditable(now.focus))
      || document.getAnimations().some(animation => animation.playState === 'running')
      || now.entries.some(({ element }) => element.localName === 'video'),
  };
};

api.forget = () => {
  seen = null;
  return api.rest();
};
