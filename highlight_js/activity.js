// Knows what an action set off and when that is over.
//
// Each timer, frame callback and request inherits the cause of the code that started it. Work that descends from the
// action is waited for. Work that descends from an interval, an older timer or a loop is the page's own life.

const native = {
  setTimeout: setTimeout.bind(window),
  clearTimeout: clearTimeout.bind(window),
  requestAnimationFrame: requestAnimationFrame.bind(window),
  now: performance.now.bind(performance),
};
const LONGEST_TIMER = 1000;
const LONGEST_TIMER_ON_LOAD = 500;
const LONGEST_ANIMATION = 2000;
const LONGEST_CHURN = 1000;
const LONGEST_CHURN_ON_LOAD = 200;
const LONGEST_CHAIN = 12;
const BACKGROUND = { background: true };
const COSMETIC = /color|shadow|outline|text-decoration/;

const newAction = loading => ({
  loading, pending: new Set(), stirredAt: 0, before: new WeakSet(),
  changed: false, missed: false, mutated: false, requested: false, refused: false, opensChooser: false, messages: new Set(),
});
let action = document.readyState === 'complete' ? null : newAction(true);
let lastAction = action;
let cause = null; // of the running task: BACKGROUND, { action, chain }, or null when unknown
let pageChanges = 0;
let restlessAt = -Infinity;
const neverAnswered = new Set();

const taskEnd = new MessageChannel();
let entered = 0;
taskEnd.port1.onmessage = ({ data }) => { if (data === entered) cause = null; };

// The cause lasts through the task's microtasks, so promise chains and mutation observers see it.
function enter(next) {
  cause = next;
  taskEnd.port2.postMessage(++entered);
}

function inBackground() {
  renew();
  return !action || (cause !== null && cause.action !== action);
}

function descend(step, allowedRepeats) {
  if (inBackground()) return BACKGROUND;
  const chain = cause?.chain ?? [];
  const looping = chain.length >= LONGEST_CHAIN || chain.filter(other => other === step).length > allowedRepeats;
  return looping ? BACKGROUND : { action, chain: [...chain, step] };
}

function track(origin, label = '') {
  const work = { label };
  origin.action?.pending.add(work);
  return () => {
    if (origin.action?.pending.delete(work)) origin.action.stirredAt = native.now();
  };
}

// A proxy keeps the function's name, length and native look.
function wrap(owner, name, apply) {
  owner[name] = new Proxy(owner[name], { apply });
}

const withCause = (origin, callback, done) => function (...parameters) {
  enter(origin);
  done?.();
  return callback.apply(this, parameters);
};

const timers = new Map();
wrap(window, 'setTimeout', (original, self, [callback, delay, ...rest]) => {
  if (typeof callback !== 'function') return original.call(self, callback, delay, ...rest);
  renew();
  const short = (Number(delay) || 0) <= (action?.loading ? LONGEST_TIMER_ON_LOAD : LONGEST_TIMER);
  const source = short && !inBackground() ? Function.prototype.toString.call(callback) : '';
  // Every `await sleep()` has the same native callback, so one repeat does not make it a loop yet.
  const origin = source ? descend(`${delay} ${source.slice(0, 200)}`, +source.includes('[native code]')) : BACKGROUND;
  const done = track(origin);
  const id = original.call(self, withCause(origin, callback, () => { timers.delete(id); done(); }), delay, ...rest);
  if (origin.action) timers.set(id, done);
  return id;
});

for (const name of ['clearTimeout', 'clearInterval']) {
  wrap(window, name, (original, self, [id]) => {
    timers.get(id)?.();
    timers.delete(id);
    return original.call(self, id);
  });
}

// Script-driven animation is not tracked as work: it counts for as long as it keeps changing the page.
const animating = () => (inBackground() ? BACKGROUND : { action, chain: cause?.chain ?? [] });
wrap(window, 'setInterval', (original, self, [callback, delay, ...rest]) => {
  const origin = delay <= 20 && !action?.loading ? animating() : BACKGROUND;
  return original.call(self, typeof callback === 'function' ? withCause(origin, callback) : callback, delay, ...rest);
});
wrap(window, 'requestAnimationFrame', (original, self, [callback]) =>
  original.call(self, typeof callback === 'function' ? withCause(animating(), callback) : callback));

function noteRequest() {
  if (!inBackground()) action.requested = true;
}
wrap(Navigator.prototype, 'sendBeacon', (original, self, parameters) => {
  noteRequest();
  return original.apply(self, parameters);
});

function requestCause(url) {
  const label = String(url).split(/[?#]/)[0];
  noteRequest();
  return [neverAnswered.has(label) ? BACKGROUND : descend(label, 2), label];
}

function follow(promise, origin, label) {
  const done = track(origin, label);
  return promise.finally(() => { enter(origin); done(); });
}

function noteStatus(origin, status, url) {
  if (origin.action && status >= 400 && url.startsWith(location.origin)) origin.action.refused = true;
}

const responseCauses = new WeakMap();
wrap(window, 'fetch', (original, self, parameters) => {
  const [origin, label] = requestCause(parameters[0]?.url ?? parameters[0]);
  return follow(original.apply(self, parameters), origin, label).then(response => {
    responseCauses.set(response, [origin, label]);
    noteStatus(origin, response.status, response.url);
    return response;
  });
});
// Reading a whole body is waited for; reading a stream is not.
for (const name of ['json', 'text', 'blob', 'arrayBuffer', 'formData']) {
  wrap(Response.prototype, name, (original, self) =>
    (responseCauses.has(self) ? follow(original.call(self), ...responseCauses.get(self)) : original.call(self)));
}

const requestUrls = new WeakMap();
wrap(XMLHttpRequest.prototype, 'open', (original, self, parameters) => {
  requestUrls.set(self, parameters[1]);
  return original.apply(self, parameters);
});
wrap(XMLHttpRequest.prototype, 'send', (original, self, parameters) => {
  const [origin, label] = requestCause(requestUrls.get(self));
  const done = track(origin, label);
  self.addEventListener('readystatechange', () => enter(origin), true);
  self.addEventListener('loadend', () => {
    noteStatus(origin, self.status, self.responseURL);
    done();
  }, { once: true });
  try {
    return original.apply(self, parameters);
  } catch (error) {
    done();
    throw error;
  }
});

wrap(WebSocket.prototype, 'send', (original, self, parameters) => {
  if (cause?.action && !inBackground()) {
    noteRequest();
    const done = track(cause);
    self.addEventListener('message', done, { once: true });
    native.setTimeout(done, LONGEST_TIMER_ON_LOAD); // not every message has an answer
  }
  return original.apply(self, parameters);
});

const listen = (types, listener) => {
  for (const type of types.split(' ')) addEventListener(type, listener, { capture: true, passive: true });
};
listen('pointermove pointerover pointerdown pointerup click keydown keyup beforeinput wheel drop', event => {
  if (action && event.isTrusted) enter({ action, chain: [] });
});
listen('input change toggle', () => noteChange(true));
listen('scroll', () => {
  noteChange(true);
  expectScrolling();
});
listen('scrollend', () => { scrollingUntil = 0; });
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

// Smooth scrolling starts a few frames late, and skips frames on its way.
let scrollingUntil = 0;
function expectScrolling() {
  scrollingUntil = native.now() + 120;
}

function noteChange(byAction) {
  pageChanges++;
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
let preloadingForbidden = false;
api.forbidPreloading = () => { preloadingForbidden = true; };

// What these rules preload passes by all interception. The browser reads them only after observers have run.
function removeSpeculationRules(records) {
  for (const root of new Set(records.map(record => record.target.getRootNode()))) {
    for (const script of root.querySelectorAll?.('script[type*=speculationrules i]') ?? []) script.remove();
  }
}

const mutations = new MutationObserver(records => {
  if (preloadingForbidden) removeSpeculationRules(records);
  for (const record of records.slice(-100)) {
    const element = record.target instanceof Element ? record.target : record.target.parentElement;
    if (record.type === 'attributes' && record.oldValue === element.getAttribute(record.attributeName)) continue;
    for (const node of record.type === 'attributes' ? [element] : record.addedNodes) {
      if (touched.size < 200 && node instanceof Element) touched.add(node);
    }
    if (inBackground() || (cause === null && tickers.has(element) && isTick(record, element))) {
      if (!isTick(record, element)) noteChange(false);
      else if (record.type !== 'attributes' && tickers.has(element) && !element.firstElementChild) clocks.add(element);
      if (element) tickers.set(element, native.now());
      restlessAt = native.now();
    } else {
      noteChange(true);
      action.mutated = true;
      clocks.delete(element);
      for (const node of [element, ...record.addedNodes]) noteMessage(node);
    }
  }
});

function noteMessage(node) {
  const region = node instanceof Element && !action.loading && node.closest('[role=alert],[role=status],[aria-live]');
  if (region && action.messages.size < 3 && isRendered(region)) action.messages.add(squeeze(region.textContent));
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

// Hidden and off-screen documents get no frames, hence the timer.
const nextFrame = () => new Promise(resolve => {
  const timer = native.setTimeout(resolve, 50);
  native.requestAnimationFrame(() => { native.clearTimeout(timer); resolve(); });
});

// An empty box inside the control under the pointer.
const isRipple = element => !element.firstChild && !!element.parentElement?.closest('button:hover,[role=button]:hover,a:hover,label:hover');

function isMoving(current) {
  return document.getAnimations().some(animation => {
    if (animation.playState !== 'running' || current.before.has(animation)) return false;
    if (COSMETIC.test(animation.transitionProperty ?? '') && animation.effect.target.matches(':hover,:focus')) {
      return false;
    }
    return animation.effect?.getComputedTiming().endTime <= LONGEST_ANIMATION && !isRipple(animation.effect.target);
  });
}

// A script that sets a field's value causes no mutation and no event.
const fieldValues = () => [...document.querySelectorAll(FIELDS)].slice(0, 300).map(field => [field.value, field.checked]).join();

api.arm = () => {
  action = lastAction = newAction(false);
  scrollingUntil = 0;
  action.values = fieldValues();
  for (const animation of document.getAnimations()) action.before.add(animation);
  enter({ action, chain: [] });
};

api.settle = async (milliseconds, awaitedFrames) => {
  const current = action ??= lastAction ?? newAction(true);
  const deadline = native.now() + milliseconds;
  let busyAt = native.now();
  for (let frames = 1; ; frames++) {
    const frameStart = native.now();
    await nextFrame();
    if (document.readyState === 'loading' || current.pending.size || isMoving(current)) {
      busyAt = native.now();
    } else {
      const stirring = current.stirredAt >= frameStart || native.now() < scrollingUntil;
      const patience = current.loading ? LONGEST_CHURN_ON_LOAD : scrollingUntil ? LONGEST_ANIMATION : LONGEST_CHURN;
      const churning = stirring && native.now() - busyAt < patience;
      if (!churning && (current.changed || frames >= awaitedFrames)) break;
    }
    if (native.now() >= deadline) {
      for (const { label } of current.pending) if (label) neverAnswered.add(label); // a long poll, most likely
      current.pending.clear();
      break;
    }
  }
  // After a form is sent, the next page's message is all that tells it from the same form, still empty.
  for (const region of current.loading ? document.querySelectorAll('[role=alert],[role=status]') : []) {
    if (current.messages.size < 3 && isRendered(region)) current.messages.add(squeeze(region.textContent));
  }
  if (current.values !== undefined && current.values !== fieldValues()) current.changed = current.mutated = true;
  const { changed, missed, mutated, requested, refused, opensChooser, messages } = current;
  return { changed, missed, mutated, requested, refused, opensChooser, messages: [...messages].filter(Boolean) };
};

let changesSeen = 0;

// From here until the next action, whatever happens is the page's own doing.
api.rest = () => {
  action = null;
  changesSeen = pageChanges;
  return document.title;
};

api.waitForChange = async milliseconds => {
  const deadline = native.now() + milliseconds;
  while (pageChanges === changesSeen && native.now() < deadline) await nextFrame();
  const changed = pageChanges !== changesSeen;
  changesSeen = pageChanges;
  return changed;
};

api.nextFrame = nextFrame;
