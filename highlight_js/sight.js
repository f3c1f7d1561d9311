// What a person can see, at most by scrolling, and how it reads.

const NOWHERE = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
const meets = (box, room) => box.right > room.left + 1 && box.left < room.right - 1 && box.bottom > room.top + 1 && box.top < room.bottom - 1;
const liesIn = (box, room) => box.left >= room.left && box.right <= room.right && box.top >= room.top && box.bottom <= room.bottom;

function roomOfPage() {
  const boxes = [document.documentElement, document.body].filter(Boolean);
  const slack = boxes.some(box => /hidden|clip/.test(styleOf(box).overflowX)) ? 0 : Math.max(...boxes.map(box => box.scrollWidth)) - innerWidth;
  const left = styleOf(boxes.at(-1)).direction === 'rtl' ? -Math.max(0, slack) : -scrollX - boxes.at(-1).scrollLeft;
  return { left, right: innerWidth + Math.max(0, slack), top: -scrollY - boxes.at(-1).scrollTop, bottom: Infinity };
}

// The area outside which the element is cut off. A positioned box escapes the boxes up to the one that it hangs on.
function roomFor(element) {
  if (element === document.documentElement) return roomOfPage();
  const { position } = styleOf(element);
  if (position === 'fixed' && !element.offsetParent) return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  return roomIn((isFloating(element) && element.offsetParent) || parentOf(element));
}

const roomIn = cached(element => {
  const [style, room] = [styleOf(element), roomFor(element)];
  if (/^rect\([01]px, [01]px/.test(style.clip) || /^inset\((50|100)%/.test(style.clipPath)) return NOWHERE;
  if (style.overflow === 'visible' || /^(inline|contents)$/.test(style.display) || element.matches('html,body')) return room;
  const box = boxOf(element);
  if (!meets(box, room) || (box.width <= 1 && style.overflowX !== 'visible') || (box.height <= 1 && style.overflowY !== 'visible')) return NOWHERE;
  const along = (overflow, start, end, slack) => (overflow === 'visible' ? {} : /auto|scroll/.test(overflow)
    ? { [start]: box[start] - slack, [end]: box[end] + slack }
    : { [start]: Math.max(box[start], room[start]), [end]: Math.min(box[end], room[end]) });
  return {
    ...room,
    ...along(style.overflowX, 'left', 'right', element.scrollWidth - element.clientWidth),
    ...along(style.overflowY, 'top', 'bottom', element.scrollHeight - element.clientHeight),
  };
});

const isFadedOut = element => styleOf(element).opacity === '0' && !element.getAnimations().some(animation => animation.playState === 'running');

function isShown(element) {
  const drawn = element.matches(`${FIELDS},[role=slider]`) ? parentOf(element) : element; // a styled field is transparent
  return isRendered(element) && !closest(drawn, isFadedOut) && meets(boxOf(element), roomFor(element))
    && (element.matches(FIELDS) || roomIn(element) !== NOWHERE);
}

api.areShown = refs => refs.map(byRef).map(element => !!element && isShown(surfaceOf(element)));

function showsText(element, node) {
  const style = styleOf(element);
  if (style.visibility !== 'visible' || style.contentVisibility === 'hidden' || element.matches('details:not([open])')) return false;
  if (!/\S/.test(node.data)) return true;
  if (parseFloat(style.fontSize) < 2 || (alphaOf(style.color) === 0 && style.backgroundClip !== 'text')) return false;
  const [box, room] = [boxOf(element), roomIn(element)];
  if (style.overflow === 'visible' && style.textIndent === '0px' && areaOf(box) > 0 && liesIn(box, room)) return true;
  return areaOf(textBox(node)) > 0 && meets(textBox(node), room);
}

// Calls `visit.text`, `visit.field` and `visit.edge` in reading order, and returns the frames on the way.
function walkShown(roots, visit) {
  const frames = [];
  let length = 0;
  const walk = element => {
    if (length > MOST_CHARACTERS || !hasContent(element) || isFadedOut(element)) return;
    if (isFrame(element)) return void (isShown(element) && frames.push(frameBox(element)));
    if (element.matches(FIELDS) || isEditingHost(element)) return void (isShown(element) && visit.field(element));
    visit.edge(element, false);
    const isGlyph = !element.matches('svg,[role=img]') && isIcon(element);
    for (const node of isGlyph ? [] : nodesOf(element)) {
      if (node.nodeType === Node.ELEMENT_NODE) walk(node);
      else if (node.nodeType === Node.TEXT_NODE && showsText(element, node)) {
        length += node.length;
        visit.text(node, element);
      }
    }
    visit.edge(element, true);
  };
  roots.forEach(walk);
  return frames;
}

// What may lie between two texts, from least to most.
const [NO_EDGE, INLINE_EDGE, BOX_EDGE, APART, NEW_LINE] = [0, 1, 2, 3, 4];

function edgeOf(element, leaving) {
  const { display } = styleOf(element);
  if (element.localName === 'br') return NEW_LINE;
  if (display === 'table-cell' || (leaving && element.matches('button,label,[role=button]'))) return APART;
  if (/^(inline|contents)$/.test(display)) return INLINE_EDGE;
  return display.startsWith('inline') || /flex|grid/.test(styleOf(parentOf(element) ?? element).display) ? BOX_EDGE : NEW_LINE;
}

function linesOf(node) {
  measure.selectNodeContents(node);
  return [...measure.getClientRects()].filter(box => box.width);
}

function gapBetween(before, after, edge, spaced) {
  if (edge >= APART) return edge === APART ? '\t' : '\n';
  if (edge === NO_EDGE || (edge === INLINE_EDGE && spaced)) return spaced ? ' ' : '';
  const [one, other] = [linesOf(before).at(-1), linesOf(after)[0]];
  if (!one || !other) return ' ';
  if (Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top) < Math.min(one.height, other.height) / 3) return '\n';
  const gap = Math.max(other.left - one.right, one.left - other.right) / parseFloat(styleOf(parentOf(after)).fontSize);
  return gap >= 0.7 ? '\t' : spaced || gap >= 0.15 ? ' ' : '';
}

// A tab stands between things that are apart on one line. Without `typed`, what could have been typed is left out.
function shownText(roots, typed) {
  let [text, last, edge, spaced] = ['', null, NEW_LINE, false];
  const frames = walkShown(roots, {
    edge: (element, leaving) => { edge = Math.max(edge, edgeOf(element, leaving)); },
    field: field => {
      const hidden = (isEditable(field) && !field.readOnly && !typed) || isBacking(field);
      const value = hidden ? '' : isField(field) ? valueOf(field) : field.value;
      if (value) text += `\t${value}`;
      edge = Math.max(edge, APART);
    },
    text: node => {
      if (!/\S/.test(node.data)) return void (spaced = true);
      text += gapBetween(last, node, edge, spaced || /^\s/.test(node.data)) + squeeze(node.data);
      [last, edge, spaced] = [node, NO_EDGE, /\s$/.test(node.data)];
    },
  });
  return { text: text.trim(), frames };
}

api.shown = () => shownText([document.documentElement].filter(Boolean), false);
