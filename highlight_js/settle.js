// Waits for the work of an action to end, or for the page to change.

const FRAME_WAIT = 50;
const LATE_FRAME_WAIT = 1000;

// Hidden and off-screen documents get no frames, hence the timer. Says whether one came.
const nextFrame = (milliseconds = FRAME_WAIT) => new Promise(resolve => {
  const timer = native.setTimeout(resolve, milliseconds, false);
  native.requestAnimationFrame(() => { native.clearTimeout(timer); resolve(true); });
});

// On a busy machine frames come late, and what moves by them would seem to have stopped.
let getsFrames = true;
async function nextDrawnFrame(deadline) {
  const isWorthIt = getsFrames && window === top && !document.hidden;
  getsFrames = await nextFrame(isWorthIt ? Math.max(FRAME_WAIT, Math.min(LATE_FRAME_WAIT, deadline - native.now())) : FRAME_WAIT);
}

// After input, Chromium holds messages back until it has painted. Frameworks schedule their work with messages.
const afterMessages = () => new Promise(resolve => {
  const { port1, port2 } = new native.MessageChannel();
  port1.onmessage = () => { port1.close(); resolve(); };
  port2.postMessage(0);
});

// An empty box inside the control under the pointer.
const isRipple = element => !element.firstChild && !!element.parentElement?.closest('button:hover,[role=button]:hover,a:hover,label:hover');

const isBrief = animation => animation.effect?.getComputedTiming().endTime <= LONGEST_ANIMATION;

// The animations that the action started, and that a person would wait for.
const movementsOf = current => document.getAnimations().filter(animation => {
  if (animation.playState !== 'running' || current.before.has(animation)) return false;
  if (COSMETIC.test(animation.transitionProperty ?? '') && animation.effect.target.matches(':hover,:focus')) return false;
  return isBrief(animation) && !isRipple(animation.effect.target);
});

const SOCKET_ANSWER = 100;

// A transition that is turned back half way is shorter than its style says.
const durationsOf = ({ effect }) => [effect.getComputedTiming().endTime,
  ...styleOf(effect.target).transitionDuration.split(',').map(seconds => 1000 * parseFloat(seconds))];

// A step that names its target need not wait for decoration, nor for a timer that only ends a transition.
function isWorthWaitingFor(work, current) {
  if (work.socketSince) return !current.typing && native.now() - work.socketSince < SOCKET_ANSWER;
  if (work.cosmetic) return false;
  if (current.typing || !(work.delay >= 100)) return true;
  const endsWithIt = animation => !COSMETIC.test(animation.transitionProperty ?? '') && !!animation.effect.target.textContent.trim()
    && durationsOf(animation).some(duration => Math.abs(work.delay - duration - 25) <= 50);
  // What a dialog confirms is often sent only once it has gone.
  const movesADialog = ({ effect: { target } }) => !!(target.closest(DIALOGS) ?? target.querySelector(DIALOGS));
  work.cosmetic = work.endsTransition = movementsOf(current).some(endsWithIt) && !movementsOf(current).some(movesADialog);
  return !work.cosmetic;
}

const hasWork = current => [...current.pending].some(work => isWorthWaitingFor(work, current));

// A shadow root keeps its animations to itself.
const animationsNear = element => [...new Set([...lineage(element)].map(at => at.getRootNode()))].flatMap(root => root.getAnimations?.() ?? []);

const animationsAround = element => animationsNear(element)
  .filter(animation => animation.playState === 'running' && isBrief(animation) && !animation.effect.pseudoElement && holds(animation.effect.target, element));

const isLeaving = element => animationsAround(element).some(({ effect }) => {
  const frames = effect.getKeyframes();
  return Number(frames.at(-1)?.opacity) < Number(frames[0]?.opacity);
});

const TRAVEL = /^(transform|translate|scale|left|top|right|bottom|margin)/;
const isTravelling = element => animationsAround(element).some(({ effect }) => Object.keys(effect.getKeyframes()[0] ?? {}).some(name => TRAVEL.test(name)));

const RESHAPING = /height|width|margin|padding|flex|grid|gap|font/i;
const mayMove = element => animation => isBrief(animation) && (holds(animation.effect.target, element)
  || (!animation.effect.pseudoElement && !isFloating(animation.effect.target) && RESHAPING.test(Object.keys(animation.effect.getKeyframes()[0] ?? {}))));

// Returns once the element neither moves nor fades out. On a quiet page that is at once.
let stood = null;
async function whenStill(element, always = false) {
  const deadline = native.now() + LONGEST_ANIMATION;
  const place = () => stringify(boxOf(element));
  const known = stood?.element === element && stood.place === place() && native.now() - stood.at < 50;
  if (!always && (known || (native.now() - changedAt > 20 && !animationsNear(element).some(mayMove(element))))) return;
  for (let before = null; element.isConnected && native.now() < deadline && (before !== place() || isLeaving(element) || isTravelling(element));) {
    before = place();
    await nextFrame();
  }
  stood = { element, place: place(), at: native.now() };
}

// Frameworks start a transition a frame or two late, and tidy up a frame after it.
async function whenAnimationsEnd(element) {
  const running = () => [...animationsAround(element), ...element.getAnimations({ subtree: true })]
    .filter(animation => animation.playState === 'running' && isBrief(animation) && !COSMETIC.test(animation.transitionProperty ?? ''));
  for (let quiet = 0, deadline = native.now() + LONGEST_ANIMATION; quiet < 3 && hasContent(element) && native.now() < deadline;) {
    await nextFrame();
    quiet = running().length ? 0 : quiet + 1;
  }
}

// Gives a field's handlers time to commit its value: their timers, their requests and a few frames.
api.commit = async (mostFrames = 4) => {
  const [current, deadline] = [action ?? lastAction, native.now() + LONGEST_TIMER];
  for (let frames = 0, asked = 0; current && native.now() < deadline; frames++) {
    await afterMessages();
    if (!hasWork(current) && (asked === current.framesAsked || frames >= mostFrames)) break;
    asked = current.framesAsked;
    await nextFrame();
  }
};

// Nothing but a background colour, or a spinner.
function isBlank() {
  if (!(startedWork || document.querySelector('script[src]')) || !document.body) return false;
  const shows = element => hasContent(element) && hasSize(element) && isOpaque(element) && !element.getAnimations().length
    && (!!ownText(element) || isWidget(element) || element.matches('img,svg,canvas,video,iframe,embed,object') || (isDrawn(element) && !fillsTheView(element)));
  if (ownText(document.body)) return false;
  for (const element of everyElement(document.body)) if (shows(element)) return false;
  return true;
}

api.awaitContent = async milliseconds => {
  const deadline = native.now() + milliseconds;
  while (isBlank() && native.now() < deadline) await new Promise(resolve => native.setTimeout(resolve, 50));
};

// A script that sets a field's value causes no mutation and no event.
const fieldValues = () => [...document.querySelectorAll(FIELDS)].slice(0, 300).map(field => [field.value, field.checked]).join();

// Deferred scripts run after parsing, and a moment after they have arrived. The wait for slow ones is made outside.
function awaitsDeferredScripts() {
  const [navigation] = performance.getEntriesByType('navigation');
  if (document.readyState !== 'interactive' || !navigation || navigation.domContentLoadedEventStart) return false;
  const scripts = performance.getEntriesByType('resource').filter(entry => entry.initiatorType === 'script');
  return native.now() - Math.max(navigation.domInteractive, ...scripts.map(entry => entry.responseEnd)) < LONGEST_TIMER_ON_LOAD;
}

api.arm = typing => {
  action = lastAction = newAction(false);
  endScrolling();
  action.typing = !!typing;
  ignoreOldMessages(action);
  action.values = fieldValues();
  for (const animation of document.getAnimations()) action.before.add(animation);
  enter({ action, chain: [] });
};

// Unless `thorough`, movement is not waited for: the next step waits for its own target to be still.
api.settle = async (milliseconds, awaitedFrames, thorough) => {
  const current = action ??= lastAction ?? newAction(true);
  const deadline = native.now() + milliseconds;
  let busyAt = native.now();
  for (let frames = 1; ; frames++) {
    const frameStart = native.now();
    await (thorough ? nextDrawnFrame(deadline) : nextFrame());
    scrolling.frames--;
    await afterMessages();
    if (!current.loading) noteLiveRegions(current);
    const busy = thorough ? current.pending.size || movementsOf(current).length : hasWork(current);
    if (document.readyState === 'loading' || awaitsDeferredScripts() || busy) {
      busyAt = native.now();
    } else {
      const stirring = (thorough ? current.stirredAt : current.rebuiltAt) >= frameStart || isScrolling();
      const patience = current.loading ? LONGEST_CHURN_ON_LOAD : scrolling.until ? LONGEST_ANIMATION : LONGEST_CHURN;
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
  noteLiveRegions(current);
  if (current.values !== undefined && current.values !== fieldValues()) current.changed = current.mutated = true;
  const { changed, missed, mutated, requested, refused, opensChooser, messages, flashes } = current;
  return {
    changed, missed, mutated, requested, opensChooser, refused: refused.size > 0, blank: current.loading && isBlank(),
    still: thorough || !(current.pending.size || movementsOf(current).length || native.now() - current.stirredAt < 30),
    ...formOutcome(current), unprompted: unpromptedOf(current),
    unfinished: [...current.pending].some(work => work.endsTransition),
    messages: [...messages].filter(Boolean), flashes: [...flashes].filter(Boolean),
  };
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
