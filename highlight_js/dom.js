// The composed tree, visibility, and references to elements.

const stringify = JSON.stringify;
const DOCUMENT_ID = Math.random().toString(36).slice(2, 10);
const UNREAD = new Set(['script', 'style', 'noscript', 'template', 'head']);

async function dispatch(name, ...parameters) {
  renew();
  const result = await api[name](...parameters);
  // One string crosses to Python far faster than a tree of values.
  return result instanceof Node ? result : stringify(result ?? null, wellFormed);
}

function wellFormed(key, value) {
  const original = this[key]; // some libraries give arrays a toJSON of their own
  return Array.isArray(original) ? original : typeof value === 'string' ? value.toWellFormed() : value;
}

const squeeze = text => (text ?? '').replace(/\s+/g, ' ').trim();

// The twin of `fold` in browser_agent/core/text.py.
const fold = text => squeeze(text
  .replace(/[‘’ʼ`´]/g, "'").replace(/[“”„]/g, '"').replace(/[‐‑–—]/g, '-')
  .replace(/[\u00ad\u200b\u200e\u200f\ufeff]/g, '').normalize('NFKC').toLowerCase());

// Remembers results until the running script yields. The page cannot change before that.
let scratch = null;
const cached = work => key => {
  if (!scratch) native.queueMicrotask(() => { scratch = null; });
  scratch ??= new Map();
  if (!scratch.has(work)) scratch.set(work, new Map());
  const results = scratch.get(work);
  if (!results.has(key)) results.set(key, work(key));
  return results.get(key);
};

const styleOf = cached(element => getComputedStyle(element));
const boxOf = element => element.getBoundingClientRect();
const cornersOf = box => [box.left, box.top, box.right, box.bottom];
const middleOf = box => [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
const areaOf = box => box.width * box.height;
const alphaOf = colour => Number(colour.match(/^rgba\(.*, (.*)\)$|\/ (.*)\)$/)?.slice(1).find(Boolean) ?? 1);
const isFloating = element => /absolute|fixed/.test(styleOf(element).position);
const isWholePage = element => element.matches('html,body,main,[role=main]');

const closedRoots = new WeakMap(); // filled as they are attached
const shadowOf = element => element?.shadowRoot ?? closedRoots.get(element);

const parentOf = node => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host ?? null;

function* lineage(element) {
  for (let at = element; at; at = parentOf(at)) yield at;
}

function closest(element, test) {
  for (const at of lineage(element)) if (test(at)) return at;
  return null;
}

const holds = (ancestor, element) => !!closest(element, at => at === ancestor);
const commonAncestor = (one, other) => closest(one, at => holds(at, other));

function nodesOf(element) {
  if (shadowOf(element)) return shadowOf(element).childNodes;
  const assigned = element.localName === 'slot' ? element.assignedNodes() : [];
  return assigned.length ? assigned : element.childNodes;
}

function* everyElement(root = document) {
  for (const element of root.querySelectorAll('*')) {
    yield element;
    if (shadowOf(element)) yield* everyElement(shadowOf(element));
  }
}

// `element` and its nearest ancestors, for as long as `test` holds of them.
function* climb(element, most, test = () => true) {
  for (let at = element; at && most-- > 0 && !isWholePage(at) && test(at); at = parentOf(at)) yield at;
}

const referredTo = (element, attribute) => (element.getAttribute(attribute)?.split(/\s+/) ?? [])
  .map(id => element.getRootNode().getElementById?.(id)).filter(Boolean);

const isRendered = element => element.checkVisibility({ visibilityProperty: true });
const isOpaque = element => element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
const hasContent = element => !UNREAD.has(element.localName)
  && (element.checkVisibility() || getComputedStyle(element).display === 'contents');
const isFrame = element => element.localName === 'iframe' || element.localName === 'frame';
const covers = (box, x, y) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;

function ownText(element) {
  let text = '';
  for (let node = element.firstChild, left = 20; node && left--; node = node.nextSibling) {
    if (node.nodeType === Node.TEXT_NODE) text += node.data;
  }
  return squeeze(text);
}

function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  while (shadowOf(element)) {
    const inner = shadowOf(element).elementFromPoint(x, y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

function focused() {
  let element = document.activeElement;
  while (shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element;
}

const refs = new WeakMap();
const referred = new Map();
const forgetRef = new FinalizationRegistry(ref => referred.delete(ref));
let refCount = 0;

function refOf(element) {
  if (!refs.has(element)) {
    const ref = `${DOCUMENT_ID}.${++refCount}`;
    refs.set(element, ref);
    referred.set(ref, new WeakRef(element));
    forgetRef.register(element, ref);
  }
  return refs.get(element);
}

function byRef(ref) {
  const element = referred.get(ref)?.deref();
  return element?.isConnected ? element : null;
}

api.element = byRef;
