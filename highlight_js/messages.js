// What the page announces after an action, even if it is gone again before anyone looks.

const LIVE = '[role=alert],[role=status],[role=log],[aria-live]:not([aria-live=off])';
const MOST_MESSAGES = 12;

function* textNodesOf(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let left = 60; left-- && walker.nextNode();) {
    const node = walker.currentNode;
    if (/\S/.test(node.data) && isRendered(node.parentElement) && !isIcon(node.parentElement)) yield node;
  }
}

const liveRegions = () => [...document.querySelectorAll(LIVE)].slice(0, 50);

// What the live regions say now is no news later.
function ignoreOldMessages(current) {
  for (const region of liveRegions()) for (const node of textNodesOf(region)) current.said.set(node, node.data);
}

// Each line of `root` that has new text in it.
function newLines(current, root) {
  const lines = new Map();
  for (const node of textNodesOf(root)) {
    if (current.said.get(node) === node.data || node.parentElement.closest(`button,${ENTRIES},[role=listbox]`)) continue;
    current.said.set(node, node.data);
    const line = closest(node.parentElement, at => at === root || isApart(at));
    const alone = line.querySelector(':scope > :is(div,p,li,ul)');
    lines.set(alone ? node : line, [alone ? squeeze(node.data) : textOf(line, part => isIcon(part) || part.matches('button')), line]);
  }
  return [...lines.values()];
}

function noteLines(current, root, { announced }) {
  for (const [text, line] of newLines(current, root)) {
    if (announced && current.messages.size < MOST_MESSAGES) current.messages.add(text);
    if (current.flashes.size < MOST_MESSAGES && ![...climb(line, 4)].some(isOutOfSight)) current.flashes.add(text);
  }
}

function noteLiveRegions(current) {
  for (const region of liveRegions()) {
    // A region that is there from the start is the page's content, unless it is a message about the form just sent.
    if (!current.loading || region.matches('[role=alert],[role=status]')) noteLines(current, region, { announced: true });
  }
}

// A toast with no role shows itself by floating.
function noteAdded(current, node) {
  const element = node instanceof Element ? node : node.parentElement;
  if (current.loading || !element?.isConnected || element.textContent.length > 400) return;
  const region = element.closest(LIVE);
  if (region || element.querySelector(LIVE)) noteLines(current, region ?? element, { announced: true });
  else if ([...climb(element, 6)].some(at => styleOf(at).position === 'fixed')) noteLines(current, element, { announced: false });
}
