// An element's words, whole and in the runs that a person sees as apart.

const LONGEST_NAME = 200;

function textOf(root, skip = () => false) {
  let text = '';
  const read = element => {
    for (const node of nodesOf(element)) {
      if (text.length > 4 * LONGEST_NAME) return;
      if (node.nodeType === Node.TEXT_NODE) text += node.data.replace(/\s+/g, ' ');
      if (node.nodeType !== Node.ELEMENT_NODE || node.matches(FIELDS) || skip(node)) continue;
      if (node.localName === 'title' ? false : !hasContent(node)) continue;
      if (styleOf(node).visibility === 'hidden' && !node.firstElementChild && styleOf(root).visibility === 'visible') continue;
      const gap = node.localName === 'br' || getComputedStyle(node).display !== 'inline' ? ' ' : '';
      const label = node.getAttribute('aria-label') ?? node.getAttribute('alt');
      text += gap;
      if (label) text += ` ${label} `;
      else read(node);
      text += gap;
    }
  };
  read(root);
  return squeeze(text).slice(0, LONGEST_NAME);
}

const isDecoration = element => element.getAttribute('aria-hidden') === 'true';

// Text for screen readers, or for measuring.
function isOutOfSight(element) {
  const [box, style] = [boxOf(element), styleOf(element)];
  const clipped = style.overflow !== 'visible' && !/^(inline|contents)$/.test(style.display) && (box.width <= 1 || box.height <= 1);
  return clipped || /^rect\((0|1)px, (0|1)px/.test(style.clip) || box.right + scrollX < -999 || box.bottom + scrollY < -9999;
}

const isUnseen = element => styleOf(element).opacity === '0' || isOutOfSight(element);

// An icon font draws a word such as "delete" as one glyph.
function isIcon(element) {
  if (element.matches('svg,img,[role=img]')) return true;
  if (element.firstElementChild || !/^\s*[a-z][a-z\d_]{2,}\s*$/.test(element.textContent)) return false;
  const style = styleOf(element);
  return style.fontFamily !== styleOf(parentOf(element)).fontFamily
    && textBox(element.firstChild).width <= 1.45 * parseFloat(style.fontSize); // it may be turning
}

const measure = document.createRange();
function textBox(node) {
  measure.selectNodeContents(node);
  return measure.getBoundingClientRect();
}

const isFilled = element => alphaOf(styleOf(element).backgroundColor) > 0;
const isCell = element => styleOf(element).display === 'table-cell' || element.matches('[role=cell],[role=gridcell]');

// A highlighted part of a word has a colour too, but no room around it.
function isChip(element) {
  const style = styleOf(element);
  return element.matches('kbd,sup') || parseFloat(style.marginLeft) >= 6 || parseFloat(style.marginRight) >= 6
    || (isFilled(element) && parseFloat(style.paddingLeft) >= 3);
}

const isApart = element => !/^(inline|contents)$/.test(styleOf(element).display) || isChip(element);

// Each run has its text, the box that holds it, and its first and last text node.
function runsOf(root, skip = () => false, most = 60) {
  const runs = [];
  let open = null;
  const read = (element, holder, fence) => {
    const visible = styleOf(element).visibility === 'visible';
    for (const node of nodesOf(element)) {
      if (runs.length > most) return;
      if (node.nodeType === Node.TEXT_NODE && visible && (open || /\S/.test(node.data))) {
        if (!open) runs.push(open = { text: '', element: holder, fence, first: node });
        open.text += node.data;
        if (/\S/.test(node.data)) open.last = node;
      } else if (node.nodeType === Node.ELEMENT_NODE && node.matches(FIELDS)) {
        if (node.offsetWidth > 20) open = null;
      } else if (node.nodeType === Node.ELEMENT_NODE && hasContent(node)) {
        const skipped = skip(node);
        const apart = skipped || isApart(node);
        if (node.localName === 'br' && open) open.text += ' ';
        if (apart) open = null;
        if (!(skipped || isIcon(node) || isUnseen(node))) {
          read(node, apart ? node : holder, apart && (isCell(node) || isFilled(node) || node.matches('kbd,sup')) ? node : fence);
        }
        if (apart) open = null;
      }
    }
  };
  read(root, root, root);
  const joined = [];
  for (const run of runs) {
    const before = joined.at(-1);
    if (before && readsOn(before, run)) Object.assign(before, { text: `${before.text} ${run.text}`, last: run.last });
    else joined.push(run);
  }
  return joined.map(run => ({ ...run, text: squeeze(run.text) }));
}

// Words in boxes of their own still read as one phrase when they look alike and stand a space apart.
function readsOn(before, after) {
  if (before.fence !== after.fence) return false;
  const [one, other] = [before.last, after.first].map(node => styleOf(parentOf(node)));
  if (one.fontSize !== other.fontSize || one.color !== other.color) return false;
  const [left, right, size] = [textBox(before.last), textBox(after.first), parseFloat(one.fontSize)];
  return Math.abs(left.bottom - right.bottom) < size / 2 && Math.abs(right.left - left.right) < 0.7 * size;
}
