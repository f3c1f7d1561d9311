// Notices how the page changes, and tells a change from the ticking of a clock.

listen('input change toggle', () => noteChange(true));
listen('scroll', () => {
  noteChange(true);
  expectScrolling();
});
listen('scrollend', endScrolling);
listen('hashchange', expectScrolling);
listen('keydown', ({ key }) => /^(Page|Arrow|Home|End| )/.test(key) && !isEditable(focused()) && expectScrolling());
for (const owner of [window, Element.prototype]) {
  for (const name of ['scroll', 'scrollTo', 'scrollBy', 'scrollIntoView'].filter(each => each in owner)) {
    wrap(owner, name, (original, self, parameters) => {
      if (!inBackground() && parameters[0]?.behavior !== 'instant') expectScrolling();
      return original.apply(self, parameters);
    });
  }
}

// Smooth scrolling starts a few frames late, and skips frames on its way. On a busy page, time passes without any.
let scrolling = { until: 0, frames: 0 };
const isScrolling = () => native.now() < scrolling.until || scrolling.frames > 0;
function expectScrolling() {
  scrolling = { until: native.now() + 120, frames: 5 };
}
function endScrolling() {
  scrolling = { until: 0, frames: 0 };
}

let changedAt = -Infinity;
function noteChange(byAction) {
  pageChanges++;
  changedAt = native.now();
  if (byAction && action) Object.assign(action, { changed: true, stirredAt: native.now() });
}

// A tick is a change of digits alone, a rewrite of the same words, or an attribute that keeps changing.
const tickers = new WeakMap();
const clocks = new WeakSet();
const letters = text => (text ?? '').slice(0, 2000).replace(/\P{L}/gu, '');
const lettersOf = nodes => letters([...nodes].slice(0, 20).map(node => node.textContent).join(''));

function isTick(record, element) {
  if (record.type === 'attributes') return native.now() - (tickers.get(element) ?? -Infinity) < 1500;
  if (record.type === 'characterData') return letters(record.oldValue) === letters(record.target.data);
  return record.addedNodes.length > 0 && record.removedNodes.length > 0
    && lettersOf(record.addedNodes) === lettersOf(record.removedNodes);
}

const touched = new Set(); // for the next look at a large page
const statesItsTick = new WeakSet();
let preloadingForbidden = false;
api.forbidPreloading = () => { preloadingForbidden = true; };

// What these rules preload passes by all interception. The browser reads them only after observers have run.
function removeSpeculationRules(records) {
  for (const root of new Set(records.map(record => record.target.getRootNode()))) {
    for (const script of root.querySelectorAll?.('script[type*=speculationrules i]') ?? []) script.remove();
  }
}

// Which action a node came with, and whether it was the page's own doing.
const origins = new WeakMap();
let originCount = 0;

function noteOrigin(record) {
  const chance = cause === BACKGROUND || (!!cause?.action?.loading && cause.action !== lastAction);
  const origin = { order: ++originCount, action: lastAction, chance };
  if (record.type !== 'attributes') for (const node of record.type === 'childList' ? record.addedNodes : [record.target]) origins.set(node, origin);
  else if (record.attributeName === 'hidden' || record.target.matches(LIVE)) origins.set(record.target, { ...origin, action: null });
  if (record.attributeName === 'class' && !inBackground() && action.classesBefore.size < 20 && !action.classesBefore.has(record.target)) {
    action.classesBefore.set(record.target, (record.oldValue ?? '').split(/\s+/));
  }
}

// Outside Chromium, Playwright adds this style for the moment of a screenshot.
function isPlaywrights({ addedNodes, removedNodes }) {
  const node = addedNodes[0] ?? removedNodes[0];
  return node?.localName === 'style' && node.textContent === 'body {}';
}

function noteMutations(all) {
  const records = all.filter(record => !isPlaywrights(record));
  for (const { attributeName, oldValue, target } of records) if (attributeName === 'type' && oldValue === 'password') werePasswords.add(target);
  if (preloadingForbidden) removeSpeculationRules(records);
  for (const record of records.slice(-100)) {
    const element = record.target instanceof Element ? record.target : record.target.parentElement;
    if (record.type === 'attributes' && record.oldValue === element.getAttribute(record.attributeName)) continue;
    noteOrigin(record);
    if (record.attributeName === 'aria-checked' && record.oldValue && element.ariaChecked) statesItsTick.add(element);
    for (const node of record.type === 'attributes' ? [element] : record.addedNodes) {
      if (touched.size < 200 && node instanceof Element) touched.add(node);
    }
    if (lastAction && record.type !== 'attributes') for (const node of [...record.addedNodes].slice(0, 3)) noteAdded(lastAction, node);
    if (inBackground() || (cause === null && tickers.has(element) && isTick(record, element))) {
      if (!isTick(record, element)) noteChange(false);
      else if (record.type !== 'attributes' && tickers.has(element) && !element.firstElementChild) clocks.add(element);
      if (element) tickers.set(element, native.now());
      restlessAt = native.now();
    } else {
      noteChange(true);
      action.mutated = true;
      clocks.delete(element);
      if (record.type !== 'attributes' && !cause?.cosmetic) action.rebuiltAt = native.now();
    }
  }
}
const werePasswords = new WeakSet(); // until "Show password" was pressed
const mutations = new MutationObserver(noteMutations);

// Whether the running script has just put an empty, inert shape into the control under the pointer.
function followsRipple() {
  const records = action.loading || action.typing ? [] : mutations.takeRecords();
  noteMutations(records);
  const shape = records.at(-1)?.addedNodes[0];
  return shape instanceof Element && !shape.textContent && getComputedStyle(shape).pointerEvents === 'none'
    && !!shape.parentElement?.matches(':hover') && shape.getAnimations({ subtree: true }).every(isBrief);
}

const watched = new WeakSet();
function watch(root) {
  if (watched.has(root)) return;
  watched.add(root);
  mutations.observe(root, { subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true });
}
watch(document);

// A pop-up or a frame keeps its window, and so this library, when its first page replaces the blank one.
function renew() {
  if (watched.has(document)) return;
  watch(document);
  action = lastAction = newAction(true);
  cause = null;
}

wrap(Element.prototype, 'attachShadow', (original, self, parameters) => {
  const root = original.apply(self, parameters);
  closedRoots.set(self, root);
  watch(root);
  return root;
});

// Playwright announces a file chooser some moments after it opens.
function noteChooser(element) {
  if (action && element?.type === 'file') action.opensChooser = true;
}
listen('click', event => noteChooser(event.composedPath()[0]));
for (const [owner, name] of [[HTMLElement.prototype, 'click'], [HTMLInputElement.prototype, 'showPicker']]) {
  wrap(owner, name, (original, self) => {
    noteChooser(self);
    return original.call(self);
  });
}

const hasClickListener = new WeakSet();
wrap(EventTarget.prototype, 'addEventListener', (original, self, parameters) => {
  if (parameters[0] === 'click' && self instanceof Element) hasClickListener.add(self);
  return original.apply(self, parameters);
});

// The browser refuses a form by marking a field invalid and focusing it. A script that only asks does not focus.
let refusedField = null;
listen('click keydown', event => {
  const onButton = event.composedPath().some(each => each.matches?.('button,input[type=submit],input[type=image],[role=button]'));
  if (action && (event.type === 'click' ? onButton : event.key === 'Enter')) action.submits = true;
});
listen('invalid', ({ target }) => action?.invalid.add(target));
listen('submit', () => { if (action) action.submitted = true; });

function formOutcome({ submits, submitted, invalid }) {
  const field = submits && !submitted && [...invalid].find(each => each.matches(':focus-within') && !each.validity?.valid);
  const corrected = submits && !!refusedField?.validity?.valid;
  refusedField = field || (corrected ? null : refusedField);
  const label = field && (field.labels?.[0]?.innerText || field.ariaLabel || field.name || '').trim().slice(0, 80);
  return { submitted: submitted || corrected, invalid: field ? `${label || 'a field'}: ${field.validationMessage ?? ''}` : '' };
}

wrap(HTMLFormElement.prototype, 'submit', (original, self) => {
  if (action) action.submitted = true;
  return original.call(self);
});
api.hasSubmitted = () => !!lastAction?.submitted;
api.status = () => performance.getEntriesByType('navigation')[0]?.responseStatus ?? 0;
