// The row, card, dialog and sections around an element: what tells it from its twins.

const ROWS = 'tr,li,article,[role=row],[role=listitem],[role=article]';
const DIALOGS = 'dialog,[role=dialog],[role=alertdialog]';
const HEADINGS = 'h1,h2,h3,h4,h5,h6,[role=heading],legend,caption';
const BUTTONS = 'button,[role=button],select,textarea';
const LANDMARKS = {
  dialog: DIALOGS, row: 'tr,[role=row]', navigation: 'nav,[role=navigation]', header: 'header,[role=banner]',
  footer: 'footer,[role=contentinfo]', sidebar: 'aside,[role=complementary]', menu: '[role=menu]', form: 'form',
  table: 'table,[role=grid],[role=table]', main: 'main,[role=main]', list: 'ul,ol,[role=list]',
};
const ROW_ROLES = {
  row: LANDMARKS.row, listitem: 'li:not([role]),[role=listitem]', article: 'article', dialog: 'dialog,[role=dialog]',
};
const MOST_PIECES = 40;

const isWholePage = element => element.matches('html,body,main,[role=main]');

// The separate texts under `root`, without its buttons. One more than MOST_PIECES means "too many for a row".
function piecesOf(root, memo) {
  if (memo.has(root)) return memo.get(root);
  const pieces = [];
  const skip = element => element.matches(BUTTONS);
  const read = element => {
    if (pieces.length > MOST_PIECES || skip(element) || !hasContent(element)) return;
    if (element.localName === 'input') {
      if (element.type === 'text' && element.defaultValue) pieces.push({ element, text: element.defaultValue });
    } else if (ownText(element) || element.matches(HEADINGS)) {
      const text = textOf(element, skip);
      if (text) pieces.push({ element, text });
    } else {
      for (const node of nodesOf(element)) {
        if (pieces.length > MOST_PIECES) break;
        if (node.nodeType === Node.ELEMENT_NODE) read(node);
      }
    }
  };
  read(root);
  memo.set(root, pieces);
  return pieces;
}

const shapeOf = element => [...element.children].slice(0, 8).map(child => child.localName).join();

// Cards made of plain boxes show themselves by repetition: a neighbour of the same build, with the same control.
function repeats(box, element, name) {
  return [box.previousElementSibling, box.nextElementSibling].some(other => other?.localName === box.localName
    && ((box.className && other.className === box.className) || shapeOf(other) === shapeOf(box))
    && [...other.querySelectorAll(element.localName)].slice(0, 20).some(twin => nameOf(twin) === name));
}

function rowOf(element, name, memo) {
  const textsIn = box => piecesOf(box, memo).filter(piece => !holds(element, piece.element) && piece.text !== name);
  let nearestWithText = null;
  for (const box of lineage(parentOf(element))) {
    if (isWholePage(box)) break;
    let pieces = textsIn(box);
    if (box.matches(DIALOGS)) return { box, pieces: pieces.filter(piece => !piece.element.closest('label')) };
    if (piecesOf(box, memo).length > MOST_PIECES && !box.matches(ROWS)) break;
    if (pieces.length && (box.matches(ROWS) || repeats(box, element, name))) return { box, pieces };
    pieces = pieces.filter(piece => !piece.element.closest('label,a,nav'));
    if (pieces.length) nearestWithText ??= { box, pieces };
  }
  // A lone card has no neighbour to show that it is one. A few words around a button or a box are taken as its card.
  const lone = nearestWithText && nearestWithText.pieces.length <= 6 && !element.matches('select,textarea')
    && !isEditable(element) && isWidget(element) && nearestWithText.box.querySelectorAll(FIELDS).length <= 1
    && !nearestWithText.box.querySelector(ROWS);
  return lone ? nearestWithText : null;
}

const rankOf = heading => Number(heading.getAttribute('aria-level') ?? heading.localName.match(/^h(\d)/)?.[1] ?? 7);

// The nearest heading before `branch`, unless it belongs to a neighbouring card or section.
function headingBefore(branch, memo) {
  for (let other = branch.previousElementSibling, left = 30; other && left--; other = other.previousElementSibling) {
    if (other.matches(HEADINGS) && isRendered(other)) return other;
    if (other.matches(`${ROWS},section,fieldset,form,aside,nav,${DIALOGS}`)) continue;
    const inner = other.querySelector(HEADINGS);
    const peer = other.localName === branch.localName && branch.querySelector(HEADINGS);
    if (inner && !peer && isRendered(inner) && piecesOf(other, memo).length <= 3) return inner;
  }
  return null;
}

function sectionsOf(element, memo) {
  const sections = [];
  let rank = Infinity;
  let local = false;
  const add = (title, box) => {
    if (!title) return;
    if (!sections.length) local = !isWholePage(box) && !box.querySelector('h1');
    sections.push(title);
  };
  for (let branch = element, box; (box = parentOf(branch)); branch = box) {
    const heading = branch.localName === 'tr' ? null : headingBefore(branch, memo);
    if (heading && rankOf(heading) < rank) {
      rank = rankOf(heading);
      add(textOf(heading), box);
    }
    if (box.localName === 'details' && branch.localName !== 'summary') add(textOf(box.firstElementChild), box);
    if (box.hasAttribute('aria-label') || box.hasAttribute('aria-labelledby')) add(labelOf(box), box);
    if (box.matches(DIALOGS)) break;
  }
  return { sections: [...new Set(sections)], local_section: local };
}

function columnOf(element) {
  const cell = element.closest('td');
  const header = cell?.closest('table')?.rows[0]?.cells[cell.cellIndex];
  return header?.localName === 'th' ? textOf(header) : '';
}

// The words before a set of radio buttons, which often no markup ties to them.
function questionOf(radio) {
  const group = closest(radio, at => fieldsIn(at) > 1);
  return group && !isWholePage(group) && group.querySelectorAll('[type=radio]').length === fieldsIn(group) ? wordsBeside(group) : '';
}

// The names of the field whose open list holds `element`. Such a list is usually far from its field in the document.
function openersOf(element, memo) {
  const root = element.getRootNode();
  if (!memo.has(root)) {
    memo.set(root, [...root.querySelectorAll('[role=combobox][aria-expanded=true]')].flatMap(field => {
      const list = root.getElementById(field.getAttribute('aria-controls') ?? field.getAttribute('aria-owns'));
      // A list without a size only speaks for the entries drawn beside it.
      const drawn = list && closest(list, at => at.offsetWidth > 1 && at.offsetHeight > 1);
      return drawn && (drawn === list || !holds(drawn, field)) ? [{ field, drawn }] : [];
    }));
  }
  return memo.get(root).filter(({ drawn }) => holds(drawn, element)).map(({ field }) => nameOf(field));
}

function rowNumber(row) {
  if (row.localName !== 'tr') return 0;
  const first = row.parentElement.rows?.[0];
  return row.sectionRowIndex + (first?.querySelector('td') ? 1 : 0);
}

function contextOf(element, row, memo) {
  const title = row?.pieces.find(piece => holds(row.box, piece.element.closest(HEADINGS)));
  const around = sectionsOf(element, memo);
  const column = isField(element) && columnOf(element);
  const openers = openersOf(element, memo);
  const more = [column, element.type === 'radio' && questionOf(element), ...openers];
  around.sections = [...new Set([...around.sections, ...more.filter(Boolean)])];
  const ancestors = [...lineage(element)];
  const landmarks = Object.keys(LANDMARKS).filter(landmark => ancestors.some(box => box.matches(LANDMARKS[landmark])));
  if (openers.length || element.role === 'option') landmarks.push('choices');
  return {
    row: row?.pieces.slice(0, MOST_PIECES).map(piece => piece.text) ?? [],
    row_title: title?.text ?? '',
    row_number: row ? rowNumber(row.box) : 0,
    row_role: Object.keys(ROW_ROLES).find(role => row?.box.matches(ROW_ROLES[role])) ?? '',
    ...around,
    landmarks,
  };
}
