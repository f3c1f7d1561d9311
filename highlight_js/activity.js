// Knows what an action set off.
//
// Each timer, frame callback and request inherits the cause of the code that started it. Work that descends from the
// action is waited for. Work that descends from an interval, an older timer or a loop is the page's own life.

const native = {
  setTimeout: setTimeout.bind(window),
  clearTimeout: clearTimeout.bind(window),
  requestAnimationFrame: requestAnimationFrame.bind(window),
  queueMicrotask: queueMicrotask.bind(window),
  now: performance.now.bind(performance),
  MessageChannel,
};
const LONGEST_TIMER = 1000;
const LONGEST_TIMER_ON_LOAD = 500;
const LONGEST_ANIMATION = 2000;
const LONGEST_CHURN = 1000;
const LONGEST_CHURN_ON_LOAD = 200;
const LONGEST_CHAIN = 12;
const BACKGROUND = { background: true };
const AFTERMATH = { background: true }; // not waited for either, but it descends from an action
const COSMETIC = /color|shadow|outline|text-decoration/;

const newAction = loading => ({
  loading, pending: new Set(), stirredAt: 0, before: new WeakSet(),
  changed: false, missed: false, mutated: false, requested: false, opensChooser: false,
  refused: new Set(), retriable: new Set(), said: new WeakMap(), messages: new Set(), flashes: new Set(),
  submits: false, submitted: false, invalid: new Set(), typing: false, rebuiltAt: 0, framesAsked: 0, prompted: new Set(), unprompted: new Set(), classesBefore: new Map(),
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

function background() {
  const source = cause ? cause.action : action;
  return cause === AFTERMATH || (source && !source.loading) ? AFTERMATH : BACKGROUND;
}

function descend(step, allowedRepeats) {
  if (inBackground()) return background();
  const chain = cause?.chain ?? [];
  const looping = chain.length >= LONGEST_CHAIN || chain.filter(other => other === step).length > allowedRepeats;
  return looping ? background() : { action, chain: [...chain, step], cosmetic: cause?.cosmetic };
}

function track(origin, label = '', more = {}) {
  const work = { label, cosmetic: origin.cosmetic, ...more };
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

let startedWork = false; // a blank page that has started nothing will stay blank
const timers = new Map();
wrap(window, 'setTimeout', (original, self, [callback, delay, ...rest]) => {
  if (typeof callback !== 'function') return original.call(self, callback, delay, ...rest);
  renew();
  const short = (Number(delay) || 0) <= (action?.loading ? LONGEST_TIMER_ON_LOAD : LONGEST_TIMER);
  const source = short && !inBackground() ? Function.prototype.toString.call(callback) : '';
  // Every `await sleep()` has the same native callback, so one repeat does not make it a loop yet.
  const origin = source ? descend(`${delay} ${source.slice(0, 200)}`, +source.includes('[native code]')) : background();
  if (origin.action && followsRipple()) origin.cosmetic = true;
  startedWork = true;
  const done = track(origin, '', { delay: Number(delay) || 0 });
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
const animating = () => (inBackground() ? background() : { action, chain: cause?.chain ?? [] });
wrap(window, 'setInterval', (original, self, [callback, delay, ...rest]) => {
  const origin = delay <= 20 && !action?.loading ? animating() : background();
  return original.call(self, typeof callback === 'function' ? withCause(origin, callback) : callback, delay, ...rest);
});
wrap(window, 'requestAnimationFrame', (original, self, [callback]) => {
  if (!inBackground()) action.framesAsked++;
  return original.call(self, typeof callback === 'function' ? withCause(animating(), callback) : callback);
});

function noteRequest() {
  startedWork = true;
  if (!inBackground()) action.requested = true;
}
wrap(Navigator.prototype, 'sendBeacon', (original, self, parameters) => {
  noteRequest();
  return original.apply(self, parameters);
});

function requestCause(url, method) {
  const label = String(url).split(/[?#]/)[0];
  noteRequest();
  const address = URL.parse(label, document.baseURI)?.href;
  // A PUT that was put off saves the state of the application, whenever that comes to rest.
  const isPutOff = /put/i.test(method) && !action?.typing && !!cause?.chain?.some(step => parseInt(step) >= 500);
  if (lastAction?.unprompted.size < 100) (inBackground() || isPutOff ? lastAction.unprompted : lastAction.prompted).add(address);
  if (neverAnswered.has(label)) return [background(), label];
  // A write that follows the answer to another is a queue being worked off. A poll has a timer between them.
  const isQueued = /post|put|patch|delete/i.test(method) && !inBackground() && cause?.chain?.at(-1) === label;
  return [isQueued ? cause : descend(label, 2), label];
}

// The addresses that the page asked for only by itself.
function unpromptedOf(current) {
  return [...current?.unprompted ?? []].filter(address => !current.prompted.has(address));
}

function follow(promise, origin, label) {
  const done = track(origin, label, { cosmetic: false });
  return promise.finally(() => { enter(origin); done(); });
}

// A request that succeeds when it is tried again, as after a token's renewal, was not refused.
function noteStatus(origin, status, url) {
  if (status === 401 || status === 429) origin.action?.retriable.add(url);
  if (status >= 400 && url.startsWith(location.origin)) origin.action?.refused.add(url);
  else if (origin.action?.retriable.delete(url)) origin.action.refused.delete(url);
}

const responseCauses = new WeakMap();
wrap(window, 'fetch', (original, self, parameters) => {
  const [origin, label] = requestCause(parameters[0]?.url ?? parameters[0], parameters[1]?.method ?? parameters[0]?.method);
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
  requestUrls.set(self, [parameters[1], parameters[0]]);
  return original.apply(self, parameters);
});
wrap(XMLHttpRequest.prototype, 'send', (original, self, parameters) => {
  const [origin, label] = requestCause(...requestUrls.get(self) ?? []);
  const done = track(origin, label, { cosmetic: false });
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
    const done = track(cause, '', { socketSince: native.now() });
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
