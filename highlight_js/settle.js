// Waits for the work of an action to end, or for the page to change.

// Hidden and off-screen documents get no frames, hence the timer.
const nextFrame = () => new Promise(resolve => {
  const timer = native.setTimeout(resolve, 50);
  native.requestAnimationFrame(() => { native.clearTimeout(timer); resolve(); });
});

// After input, Chromium holds messages back until it has painted. Frameworks schedule their work with messages.
const afterMessages = () => new Promise(resolve => {
  const { port1, port2 } = new native.MessageChannel();
  port1.onmessage = () => { port1.close(); resolve(); };
  port2.postMessage(0);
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

// Deferred scripts run after parsing, and a moment after they have arrived. The wait for slow ones is made outside.
function awaitsDeferredScripts() {
  const [navigation] = performance.getEntriesByType('navigation');
  if (document.readyState !== 'interactive' || !navigation || navigation.domContentLoadedEventStart) return false;
  const scripts = performance.getEntriesByType('resource').filter(entry => entry.initiatorType === 'script');
  return native.now() - Math.max(navigation.domInteractive, ...scripts.map(entry => entry.responseEnd)) < LONGEST_TIMER_ON_LOAD;
}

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
    await afterMessages();
    if (document.readyState === 'loading' || awaitsDeferredScripts() || current.pending.size || isMoving(current)) {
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
  return { changed, missed, mutated, requested, refused: refused.size > 0, opensChooser, messages: [...messages].filter(Boolean) };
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
