// The page as text.

const PROMINENT = 'h1,[role=status],[aria-live],output';
const SHAPE = ['d', 'points', 'href', 'r', 'width', 'height'];
const MOST_CHARACTERS = 2_000_000;

function fieldText(element) {
  const checked = checkedOf(element);
  if (checked !== null) return checked ? '[x]' : '[ ]';
  if (!isField(element)) return element.value;
  return `[${valueOf(element) ?? ''}]`;
}

// How much a line says about how an action went. A main heading counts as a message, and DATA is a list's.
const [ALERT, MESSAGE, SUBHEADING, PLAIN, DATA] = [-1, 0, 1, 2, 3];

function rankWithin(element, outer) {
  if (element.matches('[role=alert]')) return ALERT;
  if (element.matches(PROMINENT)) return MESSAGE;
  if (element.matches(`${ROWS},[role=option]`)) return DATA;
  return outer === PLAIN && element.matches('h2') ? SUBHEADING : outer;
}

// The panel with no height or width that cuts this element's content off. A positioned box can escape one.
function collapsedPanel(element, style, outer) {
  const escapes = outer && /fixed|absolute/.test(style.position) && !holds(outer, element.offsetParent ?? document.body);
  if (outer && !escapes) return outer;
  const clips = style.overflow !== 'visible' && !/^(inline|contents)$/.test(style.display) && !element.matches('html,body');
  return clips && !(element.clientHeight && element.clientWidth) ? element : null;
}

const COLUMN_HEAD = 'thead,[role=columnheader],th:not(:has(~ td))';

// Whether a text is a column head, the level of its heading, and how it is built.
function placeInOutline(element) {
  const heading = element.closest('h1,h2,h3,h4,h5,h6,[role=heading],caption,legend');
  const level = heading ? +(heading.ariaLevel ?? heading.localName.match(/\d/)?.[0]) || 7 : 0;
  const row = element.closest('tr');
  return [!!element.closest(COLUMN_HEAD), level, `${element.localName} ${element.className} ${row?.className} ${row?.cells.length}`];
}

// Lines in reading order, each with its rank. Fields are left out unless asked for.
api.lines = (withFields, forOutline) => {
  const lines = [];
  const frames = [];
  let line = '';
  let rank = DATA;
  let length = 0;
  let [depth, shallowest, seam, place] = [0, 0, null, []];
  const finish = () => {
    const text = squeeze(line).replace(/^\| /, '');
    if (text) lines.push([text, rank, seam ?? shallowest, ...place]);
    if (text) [shallowest, seam] = [depth, null];
    length += text.length;
    line = '';
    rank = DATA;
  };
  const read = (element, outerRank, outerPanel) => {
    if (length > MOST_CHARACTERS || !hasContent(element)) return;
    if (isFrame(element)) return void (element.offsetWidth > 1 && frames.push(frameBox(element)));
    if (element.matches(FIELDS)) return void (line += withFields ? ` ${fieldText(element)} ` : ' ');
    if (element.localName === 'img' && withFields) line += ` ${element.alt} `;
    const style = getComputedStyle(element);
    if (style.opacity === '0' || (!withFields && clocks.has(element))) return;
    const cell = style.display === 'table-cell' && withFields;
    const block = element.localName === 'br' || !(cell || /^(inline|contents)/.test(style.display));
    if (block) finish();
    line += cell ? ' | ' : style.display === 'inline' ? '' : ' ';
    const ownRank = rankWithin(element, outerRank);
    const panel = collapsedPanel(element, style, outerPanel);
    const showsText = style.visibility === 'visible' && style.contentVisibility !== 'hidden' && !panel
      && !element.matches('details:not([open])');
    depth++;
    for (const node of nodesOf(element)) {
      if (node.nodeType === Node.ELEMENT_NODE) read(node, ownRank, panel);
      else if (node.nodeType === Node.TEXT_NODE && showsText) {
        const pieces = forOutline && style.whiteSpaceCollapse !== 'collapse' ? node.data.split('\n') : [node.data];
        for (const [at, piece] of pieces.entries()) {
          if (at) finish();
          line += piece;
          if (!/\S/.test(piece)) continue;
          rank = Math.min(rank, ownRank);
          if (forOutline && seam === null) [seam, place] = [shallowest, placeInOutline(element)];
        }
      }
    }
    if (block) finish();
    shallowest = Math.min(shallowest, --depth);
  };
  if (document.documentElement) read(document.documentElement, PLAIN);
  finish();
  return { lines, frames };
};

function drawingOf(canvas) {
  try {
    let hash = 0;
    for (const character of canvas.toDataURL()) hash = (Math.imul(hash, 31) + character.charCodeAt(0)) | 0;
    return String(hash);
  } catch {
    return String(Math.random()); // a canvas that may not be read cannot be known to be unchanged
  }
}

// What the page shows beyond its words. Boxes that show nothing themselves, and all positions, are left out.
api.looks = async () => {
  const fading = document.getAnimations().filter(animation => animation instanceof CSSTransition);
  const patience = new Promise(end => native.setTimeout(end, 1000));
  await Promise.race([Promise.allSettled(fading.map(each => each.finished)), patience]);
  const looks = [];
  const frames = [];
  const withoutHost = text => text.replaceAll(location.origin, '');
  for (const element of everyElement()) {
    if (UNREAD.has(element.localName) || !isOpaque(element)) continue;
    if (isFrame(element)) frames.push(frameBox(element));
    const style = getComputedStyle(element);
    const look = [
      ownText(element) || element.matches(FIELDS) ? [style.color, style.textDecorationLine, style.fontWeight] : '',
      style.backgroundColor === 'rgba(0, 0, 0, 0)' ? '' : style.backgroundColor,
      style.backgroundImage === 'none' ? '' : withoutHost(style.backgroundImage),
      parseFloat(style.borderTopWidth) ? style.borderTopColor : '',
      ...['::before', '::after'].map(part => getComputedStyle(element, part).content.replace(/^(none|normal)$/, '')),
      element.matches(':disabled') ? 'disabled' : '',
      element.matches('progress,meter') ? element.value : '',
      element.matches('img,video') ? withoutHost(element.getAttribute('src') ?? '') + (element.naturalWidth === 0) : '',
      element instanceof SVGElement ? [style.fill, style.stroke, ...SHAPE.map(name => element.getAttribute(name))] : '',
      element.style?.cssText.match(/(width|height|left|transform):[^;]*(%|scale)[^;]*/g) ?? '', // bars and gauges
      element.getAttribute('aria-valuenow') ?? '',
      element.localName === 'canvas' ? drawingOf(element) : '',
    ].join('');
    if (look) looks.push(look);
  }
  return { looks, frames };
};

// Every word on screen with its boxes. Secrets are looked for in Python, so that no page is ever told one.
api.words = () => {
  const words = [];
  const frames = [];
  const range = document.createRange();
  const inView = elementsInView();
  const add = (text, boxes) => {
    const shown = [...boxes].filter(box => !sideOf(box)).map(box => [box.left, box.top, box.right, box.bottom]);
    words.push([text, shown]);
  };
  const read = element => {
    const box = inView.get(element);
    if (box && isFrame(element)) frames.push(frameBox(element));
    if (element.matches(FIELDS)) {
      if (box && element.type !== 'password') {
        const options = element.localName === 'select' && roleOf(element) === 'listbox' ? element.textContent : '';
        add(`${valueOf(element) || element.placeholder || element.value} ${options}`, [box]);
      }
      return;
    }
    for (const pseudo of box ? ['::before', '::after'] : []) {
      const { content } = getComputedStyle(element, pseudo);
      if (content.length > 4 && content.startsWith('"')) add(content, [box]);
    }
    if (box && element.localName === 'img' && !element.naturalWidth) add(element.alt, [box]);
    for (const node of nodesOf(element)) {
      if (node.nodeType === Node.ELEMENT_NODE) {
        if (leadsIntoView.has(node) || (!node.checkVisibility() && hasContent(node))) read(node);
      } else if (node.nodeType === Node.TEXT_NODE && /\S/.test(node.data)) {
        for (const word of node.data.matchAll(/\S+/g)) {
          range.setStart(node, word.index);
          range.setEnd(node, word.index + word[0].length);
          add(word[0], range.getClientRects());
        }
      }
    }
  };
  const leadsIntoView = new Set();
  for (const element of inView.keys()) {
    for (const at of lineage(element)) {
      if (leadsIntoView.has(at)) break;
      leadsIntoView.add(at);
    }
    // Text can overflow a box that has no height.
    for (const child of element.childElementCount < 50 ? element.children : []) {
      if (!UNREAD.has(child.localName) && !child.offsetHeight) leadsIntoView.add(child);
    }
  }
  if (document.documentElement) read(document.documentElement);
  return { words, frames };
};

// What scrolls when a person reads on: the document, or in an app shell its largest pane.
function mainScroller() {
  const root = document.scrollingElement ?? document.documentElement;
  if (root.scrollHeight > innerHeight + 1) return root;
  const panes = [...elementsInView().keys()].filter(element => element.scrollHeight > element.clientHeight + 1
    && element.clientHeight > innerHeight / 3 && /auto|scroll/.test(getComputedStyle(element).overflowY));
  return panes.sort((one, other) => other.clientWidth * other.clientHeight - one.clientWidth * one.clientHeight)[0] ?? root;
}

api.scrollPage = top => {
  const scroller = mainScroller();
  const was = scroller.scrollTop;
  scroller.scrollTo({ top, behavior: 'instant' });
  return { was, height: scroller.scrollHeight, visible: Math.min(scroller.clientHeight, innerHeight) };
};

const ASIDES = 'nav,aside,footer,[role=navigation],[role=complementary],[role=contentinfo],[role=banner],svg';

// The rendered content as plain HTML: nothing hidden, shadow roots opened, addresses absolute.
api.content = () => {
  const escape = text => text.replace(/[&<>"]/g, character => `&#${character.charCodeAt(0)};`);
  const frames = [];
  let length = 0;
  const write = node => {
    if (node.nodeType === Node.TEXT_NODE) return (length += node.length) > MOST_CHARACTERS ? '' : escape(node.data);
    if (node.nodeType !== Node.ELEMENT_NODE || !hasContent(node) || node.matches(ASIDES)) return '';
    if (isFrame(node) && node.offsetWidth > 1) frames.push(frameBox(node));
    if (node.localName === 'header' && !node.closest('main,article,section')) return '';
    const style = getComputedStyle(node);
    if (style.visibility !== 'visible' || style.opacity === '0') return '';
    if (node.matches(FIELDS)) return escape(` ${fieldText(node)} `);
    if (node.localName === 'img') return escape(node.alt);
    if (node.matches('sup,sub')) return `${node.localName === 'sup' ? '^' : '~'}(${writeInside(node)})`;
    const plain = node.matches('form,button,label,slot,span,body') || node.localName.includes('-');
    const tag = plain ? (style.display === 'inline' || node.closest('td,th') ? 'span' : 'div') : node.localName;
    const href = tag === 'a' && /^(https?|mailto):/.test(node.href) ? ` href="${escape(node.href)}"` : '';
    const start = tag === 'ol' ? ` start="${node.start}"` : '';
    const inner = tag === 'table' ? writeRows(node) : writeInside(node);
    return `<${tag}${href}${start}>${inner}</${tag}>${style.display === 'inline' ? '' : ' '}`;
  };
  const writeInside = node => [...nodesOf(node)].map(write).join('');
  // Markdown has no spans, so a cell is repeated in each place that it covers.
  const writeRows = table => {
    const rows = [...table.rows].filter(hasContent);
    const grid = rows.map(() => []);
    rows.forEach((row, top) => [...row.cells].filter(hasContent).forEach(cell => {
      let left = 0;
      while (grid[top][left]) left++;
      const html = `<${cell.localName}>${writeInside(cell).replaceAll('|', '\\|')}</${cell.localName}>`;
      for (const line of grid.slice(top, top + (cell.rowSpan || rows.length))) {
        for (let across = 0; across < Math.min(cell.colSpan, 50); across++) line[left + across] = html;
      }
    }));
    return (table.caption ? write(table.caption) : '') + grid.map(line => `<tr>${line.join('')}</tr>`).join('');
  };
  const only = selector => [...document.querySelectorAll(selector)].filter(isRendered).find((_, at, all) => all.length === 1);
  const main = only('dialog:modal') ?? only('main,[role=main]');
  return { html: write(main ?? document.body ?? document.documentElement), marked: !!main, title: document.title, frames };
};

api.links = () => {
  const all = [...everyElement()].filter(isRendered);
  const links = all.filter(element => element.localName === 'a' && /^https?:/.test(element.href));
  return { links: links.map(link => [nameOf(link), link.href]), frames: all.filter(isFrame).map(frameBox) };
};

// Scrolls to the match of that number, counted from 0. It stays selected, unless a field has the caret.
api.findText = (text, number) => {
  const [selection, field] = [getSelection(), focused()];
  const caret = isEditable(field) && { start: field.selectionStart, end: field.selectionEnd, range: selection.rangeCount && selection.getRangeAt(0).cloneRange() };
  selection.removeAllRanges();
  let [found, match] = [0, null];
  while (found <= number && window.find(text)) {
    const node = selection.anchorNode;
    match = node?.nodeType === Node.TEXT_NODE ? node.parentElement : null;
    const isHidden = match && (!isOpaque(match) || (match.closest('details:not([open])') && !match.closest('summary')));
    if (!isHidden && squeeze(String(selection)).toLowerCase() === text) found++;
  }
  if (found > number) match?.scrollIntoView({ block: match.offsetHeight < innerHeight / 2 ? 'center' : 'nearest', behavior: 'instant' });
  if (caret) {
    selection.removeAllRanges();
    if (caret.range && !field.setSelectionRange) selection.addRange(caret.range);
    field.blur();
    field.focus({ preventScroll: true });
    if (Number.isInteger(caret.start)) field.setSelectionRange(caret.start, caret.end);
  }
  return found > number;
};

let lastKey = null;
listen('keydown', event => { lastKey = event; });
api.tookLastKey = () => !!lastKey?.defaultPrevented;
