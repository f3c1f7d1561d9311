// What lies behind a modal, whether or not that has a dialog's role.

const fillsTheView = element => areaOf(boxOf(element)) >= 0.8 * innerWidth * innerHeight
  && boxOf(element).left <= 20 && boxOf(element).top <= 20 && boxOf(element).right >= innerWidth - 20;

// The topmost sheet that takes the clicks meant for the page. An application's own fixed frame hides nothing.
const backdropOf = cached(() => {
  const points = [[.02, .5], [.98, .5], [.5, .98], [.5, .02]].map(([x, y]) => [x * innerWidth, y * innerHeight]);
  for (const point of points) {
    const sheet = closest(elementAt(...point), at => !at.matches('html,body') && isFloating(at) && fillsTheView(at));
    if (!sheet || styleOf(sheet).zIndex < 0) continue;
    const covered = ([x, y]) => {
      const stack = sheet.getRootNode().elementsFromPoint(x, y);
      return stack.slice(stack.indexOf(sheet) + 1).some(under => !holds(under, sheet) && !holds(sheet, under));
    };
    const dims = alphaOf(styleOf(sheet).backgroundColor) % 1 > 0 || styleOf(sheet).opacity < 1;
    if (dims || [...points, [innerWidth / 2, innerHeight / 2]].some(covered)) return sheet;
  }
  return null;
});

const modalOf = cached(() => [...document.querySelectorAll('dialog:modal,[aria-modal=true]')]
  .filter(modal => isOpaque(modal) && !sideOf(boxOf(modal)) && !isDecoration(modal)).pop() ?? null);

function pointInView(element) {
  const box = boxOf(element);
  const [left, top] = [Math.max(0, box.left), Math.max(0, box.top)];
  const [right, bottom] = [Math.min(innerWidth, box.right), Math.min(innerHeight, box.bottom)];
  return right > left && bottom > top ? [(left + right) / 2, (top + bottom) / 2] : null;
}

// Whether the element or a box around it is drawn over the backdrop.
const isAboveBackdrop = cached(element => {
  const sheet = backdropOf();
  if (element === sheet) return true;
  if (!element || holds(element, sheet)) return false;
  if (isAboveBackdrop(parentOf(element))) return true;
  if (styleOf(element).position === 'static') return false;
  const point = pointInView(element);
  if (!point) return !isFloating(element) && Number(styleOf(element).zIndex) > (Number(styleOf(sheet).zIndex) || 0) && !isFilled(sheet);
  const root = element.getRootNode();
  const stack = root.elementsFromPoint(...point);
  const [own, under] = [stack.findIndex(at => holds(element, at)), stack.findIndex(at => at === sheet || holds(at, sheet))];
  return own >= 0 && (under < 0 || own < under);
});

// A modal's own lists and tooltips are often put at the end of the page.
const floatsOnTop = cached(element => !!element && (floatsOnTop(parentOf(element))
  || (isFloating(element) && !holds(element, modalOf()) && !!pointInView(element) && holds(element, elementAt(...pointInView(element))))));

const isInert = cached(element => !!element && (element.inert || isInert(parentOf(element))));

function isBehindModal(element) {
  if (isInert(element) || (backdropOf() && !isAboveBackdrop(element))) return true;
  return !!modalOf() && !holds(modalOf(), element) && !floatsOnTop(element);
}

// A menu has a backdrop too, but one that cannot be seen.
const isInModal = element => !!backdropOf() && (isFilled(backdropOf()) || !!backdropOf().querySelector(':scope > *')) && isAboveBackdrop(element);
