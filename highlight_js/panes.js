// Panes that scroll, and virtual ones, which draw only the rows that are in view.

const rootPane = () => document.scrollingElement ?? document.documentElement;
const scrollsDown = pane => pane.scrollHeight > pane.clientHeight + 4
  && (pane === rootPane() || (!pane.matches('html,body,textarea,select') && styleOf(pane).overflowY !== 'visible' && pane.clientHeight > 40));
const topOf = pane => (pane === rootPane() ? 0 : boxOf(pane).top) - pane.scrollTop;

// The elements with only text in them, through slots and shadow roots.
function* leavesIn(box) {
  for (const node of nodesOf(box)) {
    if (!(node instanceof Element)) continue;
    if (node.firstElementChild || shadowOf(node) || node.localName === 'slot') yield* leavesIn(node);
    else if (node.firstChild) yield node;
  }
}

const MOST_VIRTUAL_TEXTS = 5000;

// Much of its height holds nothing.
const isVirtual = cached(pane => {
  if (!scrollsDown(pane)) return false;
  let [top, bottom, texts] = [Infinity, -Infinity, 0];
  if (pane.ariaRowCount > pane.querySelectorAll(LANDMARKS.row).length) return true;
  for (const element of leavesIn(pane)) {
    if (texts > MOST_VIRTUAL_TEXTS) return false;
    const box = boxOf(element);
    if (box.height) [top, bottom, texts] = [Math.min(top, box.top), Math.max(bottom, box.bottom), texts + 1];
  }
  const empty = pane.scrollHeight - (bottom - top);
  return pane === rootPane() ? texts >= 20 && empty > 2 * innerHeight : texts >= 4 && empty > 100;
});

const virtualPaneOf = cached(element => element && (isVirtual(element) ? element : virtualPaneOf(parentOf(element))));

// For each element: its virtual pane and how far down in it it lies, or null.
api.places = refs => refs.map(byRef).map(element => {
  const pane = element && virtualPaneOf(parentOf(element));
  return pane && [refOf(pane), middleOf(boxOf(closest(element, at => at.matches(LANDMARKS.row)) ?? element))[1] - topOf(pane)];
});

api.virtualPanes = () => ({
  panes: [...everyElement()].filter(pane => isVirtual(pane) && isRendered(pane) && !isBehindModal(pane.firstElementChild ?? pane)).map(refOf),
  frames: [...document.querySelectorAll('iframe')].filter(isRendered).map(frameBox),
});

// Scrolls to a position, or else by most of a page. Returns where it was, and whether it moved.
api.turnPage = async (ref, position) => {
  const pane = byRef(ref);
  if (!pane) return { was: 0, moved: false };
  const was = pane.scrollTop;
  pane.scrollTo({ top: position ?? was + 0.9 * Math.min(pane.clientHeight, innerHeight), behavior: 'instant' });
  const moved = Math.abs(pane.scrollTop - was) >= 1;
  // Rows are drawn a frame or more after the scroll.
  const filled = () => {
    const [x, y] = [middleOf(boxOf(pane))[0], topOf(pane) + pane.scrollTop];
    const shown = [...leavesIn(pane)].map(boxOf).filter(box => box.height);
    return !x || (shown.some(box => box.top < y + 80) && shown.some(box => box.bottom > y + pane.clientHeight - 80));
  };
  for (let frames = 0; moved && frames < 12 && (frames < 2 || !filled()); frames++) {
    await nextFrame();
    await afterMessages();
  }
  return { was, moved };
};

// How many screens the largest panes in view go on for, above and below.
function paneExtents(elements) {
  const large = pane => pane !== rootPane() && boxOf(pane).height > innerHeight / 4 && scrollsDown(pane) && /auto|scroll/.test(styleOf(pane).overflowY);
  return elements.filter(pane => large(pane) && !isBehindModal(pane)).sort((one, other) => areaOf(boxOf(other)) - areaOf(boxOf(one))).slice(0, 2)
    .map(pane => ({
      across: middleOf(boxOf(pane))[0] / innerWidth,
      above: pane.scrollTop / pane.clientHeight,
      below: (pane.scrollHeight - pane.scrollTop) / pane.clientHeight - 1,
    }));
}
