// The row, card, dialog and sections around an element: what tells it from its twins.

const ROWS = 'tr,li,article,[role=row],[role=listitem],[role=article]';
const DIALOGS = 'dialog,[role=dialog],[role=alertdialog]';
const HEADINGS = 'h1,h2,h3,h4,h5,h6,[role=heading],legend,caption';
const BUTTONS = 'button,[role=button],select,textarea';
const LANDMARKS = {
  dialog: DIALOGS, row: 'tr,[role=row]', navigation: 'nav,[role=navigation]', header: 'header,[role=banner]',
  footer: 'footer,[role=contentinfo]', sidebar: 'aside,[role=complementary]', menu: '[role=menu]', form: 'form',
  table: 'table,[role=grid],[role=table]', main: 'main,[role=main]', list: 'ul,ol,[role=list]', search: 'search,[role=search]',
};
const ROW_ROLES = {
  row: LANDMARKS.row, listitem: 'li:not([role]),[role=listitem]', article: 'article', dialog: 'dialog,[role=dialog]',
};
const ANY_LANDMARK = Object.values(LANDMARKS).join();
const MOST_PIECES = 40;
const MOST_FIELDS = 10;

// The separate texts under `root`, without its buttons. One more than MOST_PIECES means "too many for a row".
const piecesOf = cached(root => {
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
  return pieces;
});

const shapeOf = element => [...element.children].slice(0, 8).map(child => child.localName).join();

// Cards made of plain boxes show themselves by repetition: a neighbour of the same build, with the same control.
function repeats(box, element, name) {
  return [box.previousElementSibling, box.nextElementSibling].some(other => other?.localName === box.localName
    && ((box.className && other.className === box.className) || shapeOf(other) === shapeOf(box))
    && [...other.querySelectorAll(element.localName)].slice(0, 20).some(twin => nameOf(twin) === name));
}

const rowsByIndex = cached(grid => Map.groupBy(grid.querySelectorAll('[role=row][aria-rowindex]'), row => row.ariaRowIndex));

// Pinned columns are rows of their own in the markup: with the same index, or in a table that touches this one.
const partsOfRow = cached(row => {
  const grid = row.ariaRowIndex && row.closest('[role=grid],[role=treegrid],[role=table]');
  const parts = grid ? rowsByIndex(grid).get(row.ariaRowIndex) ?? [row]
    : row.localName === 'tr' ? [row, ...tablesBeside(row.closest('table')).map(table => table.rows[row.rowIndex])] : [row];
  return parts.length < 2 ? [row] : parts.filter(part => part && Math.abs(boxOf(part).top - boxOf(row).top) < 3)
    .sort((one, other) => boxOf(one).left - boxOf(other).left);
});

const tablesBeside = cached(table => [...[...climb(table, 5)].at(-1)?.querySelectorAll('table') ?? []].slice(0, 8).filter(other => {
  const [one, two] = [boxOf(table), boxOf(other)];
  return other !== table && other.rows.length === table.rows.length && Math.abs(one.top - two.top) < 3
    && two.left < one.right + 2 && one.left < two.right + 2;
}));

const rowOf = cached(element => {
  const name = nameOf(element);
  const textsIn = box => partsOfRow(box).flatMap(piecesOf).filter(piece => !holds(element, piece.element) && piece.text !== name);
  // The words of a neighbour of the same kind are that neighbour's.
  const isRival = piece => [...climb(piece.element, 4)].some(at => roleOf(at) === roleOf(element) && roleOf(at) !== 'generic');
  let nearestWithText = null;
  for (const box of lineage(parentOf(surfaceOf(element)))) {
    if (isWholePage(box)) break;
    if (!box.matches(`${ROWS},${DIALOGS}`) && fieldsIn(box) > MOST_FIELDS && !repeats(box, element, name)) break; // a form
    let pieces = textsIn(box);
    if (box.matches(DIALOGS)) return { box, pieces: pieces.filter(piece => !piece.element.closest('label')) };
    if (box.matches('[role=listbox],[role=menu],[role=menubar],[role=tablist],[role=tree],[role=radiogroup],select')) return null;
    if (piecesOf(box).length > MOST_PIECES && !box.matches(ROWS)) break;
    if (pieces.length && (box.matches(ROWS) || repeats(box, element, name))) return { box, pieces };
    pieces = pieces.filter(piece => !piece.element.closest('label,a,nav') && !isRival(piece));
    if (pieces.length) nearestWithText ??= { box, pieces };
  }
  // A lone card has no neighbour to show that it is one. A few words around a button or a box are taken as its card.
  const lone = nearestWithText && nearestWithText.pieces.length <= 6 && !element.matches('select,textarea')
    && !isEditable(element) && isWidget(element) && fieldsIn(nearestWithText.box) <= 1
    && !nearestWithText.box.querySelector(ROWS);
  return lone ? nearestWithText : null;
});

// A text in a line with others that look different, or that are only figures.
function standsOut({ element }) {
  const look = each => ['fontWeight', 'fontStyle', 'fontSize', 'color'].map(name => styleOf(each)[name]).join();
  return [element.previousElementSibling, element.nextElementSibling]
    .every(other => !other || look(other) !== look(element) || !/\p{L}/u.test(other.textContent) || other.matches(BUTTONS));
}

// What a row can be called by: each text that stands apart in it, each whole cell, and each link.
const cellsOf = cached(row => {
  const texts = partsOfRow(row).flatMap(part => [
    ...['button', 'button,a[href],time'].flatMap(apart => runsOf(part, element => element.matches(apart))).map(run => run.text),
    ...piecesOf(part).filter(standsOut).map(piece => piece.text),
    ...[...part.querySelectorAll('td,th,[role=cell],[role=gridcell],a[href]')].slice(0, MOST_PIECES).map(cell => textOf(cell)),
    ...[...part.querySelectorAll('input[type=text],input:not([type])')].slice(0, MOST_PIECES).map(input => input.value),
  ]);
  return [...new Set(texts)].filter(Boolean);
});

const rankOf = heading => Number(heading.getAttribute('aria-level') ?? heading.localName.match(/^h(\d)/)?.[1] ?? 7);

// The nearest heading before `branch`, unless it belongs to a neighbouring card or section.
const headingBefore = cached(branch => {
  for (let other = branch.previousElementSibling, left = 30; other && left--; other = other.previousElementSibling) {
    if (other.matches(HEADINGS) && isRendered(other)) return other;
    if (other.matches(`${ROWS},section,fieldset,form,aside,nav,${DIALOGS}`)) continue;
    const inner = other.querySelector(HEADINGS);
    const peer = other.localName === branch.localName && branch.querySelector(HEADINGS);
    if (inner && !peer && isRendered(inner) && piecesOf(other).length <= 3) return inner;
  }
  return null;
});

const hasMainHeading = cached(box => !!box.querySelector('h1'));

// Bold words on the first line of a box are its title, whatever their tag.
const leadOf = cached(box => {
  const lead = box.firstElementChild;
  if (!lead?.nextElementSibling || box.matches(`${ROWS},td,html,body`) || lead.matches(`${HEADINGS},label,a,${BUTTONS}`) || lead.childElementCount > 2) return null;
  const bold = styleOf(lead).fontWeight >= 600 && styleOf(box).fontWeight < 600 && !lead.previousSibling?.data?.trim() && !!ownText(lead);
  const next = lead.nextElementSibling;
  return bold && (next.localName === 'br' || boxOf(next).top >= boxOf(lead).bottom - 1) ? lead : null;
});

function sectionsOf(element) {
  const sections = [];
  let rank = Infinity;
  let local = false;
  const add = (title, box) => {
    if (!title) return;
    if (!sections.length) local = !isWholePage(box) && !hasMainHeading(box);
    sections.push(title);
  };
  for (let branch = element, box; (box = parentOf(branch)); branch = box) {
    const heading = branch.localName === 'tr' ? null : headingBefore(branch);
    if (heading && rankOf(heading) < rank) {
      rank = rankOf(heading);
      add(textOf(heading), box);
    }
    if (rank === Infinity && leadOf(box) && leadOf(box) !== branch) add(textOf(leadOf(box)), box);
    if (box.localName === 'details' && branch.localName !== 'summary') add(textOf(box.firstElementChild), box);
    if (box.matches('[aria-label],[aria-labelledby]') || labelsOf(box).length) add(spokenLabelOf(box), box);
    if (box.matches(DIALOGS)) break;
  }
  return { sections: [...new Set(sections)], local_section: local };
}

function columnOf(element) {
  const cell = element.closest('td,[role=gridcell],[role=cell]');
  const header = cell?.ariaColIndex
    ? cell.closest('[role=grid],[role=treegrid],[role=table]')?.querySelector(`[role=columnheader][aria-colindex="${Number(cell.ariaColIndex)}"]`)
    : cell?.closest('table')?.rows[0]?.cells[cell.cellIndex];
  return header?.matches('th,[role=columnheader]') ? textOf(header, isDecoration) : '';
}

// The words before a set of radio buttons or checkboxes, which often no markup ties to them.
function questionOf(tick) {
  const group = [...climb(parentOf(tick), 8)].find(at => ticksIn(at) > 1);
  if (!group || !coresIn(group).every(core => kindOf(core) === 'tick')) return '';
  const first = group.firstElementChild;
  return wordsOf(!first.control && !ticksIn(first) && !first.matches(`input,${TICKS},legend`) && wordsOf(first) && isRendered(first) ? first : nodeBeside(group));
}
const ticksIn = cached(box => [...box.querySelectorAll('[type=radio],[type=checkbox],[role=radio],[role=checkbox],[aria-pressed]')]
  .filter(tick => !tick.parentElement.closest('[role=radio],[role=checkbox]')).length);

// Fields with an open list, which is usually far from its field in the document.
const openLists = cached(root => [...root.querySelectorAll('[aria-expanded=true]')].map(coreOf)
  .filter(field => kindOf(field) === 'choice').map(field => ({ field, list: linkedListOf(field) })).filter(({ list }) => list));
const openersOf = element => openLists(element.getRootNode()).filter(({ list }) => holds(list, element)).map(({ field }) => nameOf(field));

// The rows with data, in the order in which they are shown.
const rowNumbers = cached(body => {
  const rows = [...body.children].filter(row => row.matches(LANDMARKS.row) && row.querySelector('td,[role=cell],[role=gridcell]') && isRendered(row));
  if (rows[0]?.ariaRowIndex) rows.sort((one, other) => one.ariaRowIndex - other.ariaRowIndex);
  return new Map(rows.map((row, index) => [row, index + 1]));
});

function rowNumberOf(element) {
  const row = element.closest(LANDMARKS.row);
  return row?.parentElement ? rowNumbers(row.parentElement).get(row) ?? 0 : 0;
}

const landmarksAround = cached(box => (!box ? [] : [...new Set([
  ...landmarksAround(parentOf(box)),
  ...box.matches(ANY_LANDMARK) ? Object.keys(LANDMARKS).filter(landmark => box.matches(LANDMARKS[landmark])) : [],
])]));

const landmarksOf = element => [...new Set([
  ...landmarksAround(element),
  ...isInModal(element) ? ['dialog'] : [],
  ...element.role === 'option' || openersOf(element).length ? ['choices'] : [],
])];

function contextOf(element) {
  const row = rowOf(element);
  const title = row?.pieces.find(piece => holds(row.box, piece.element.closest(HEADINGS)));
  const around = sectionsOf(element);
  const more = [isField(element) && columnOf(element), kindOf(element) === 'tick' && questionOf(element), ...openersOf(element)];
  return {
    row: row?.pieces.slice(0, MOST_PIECES).map(piece => piece.text) ?? [],
    cells: row ? cellsOf(row.box) : [],
    row_title: title?.text ?? '',
    row_role: Object.keys(ROW_ROLES).find(role => row?.box.matches(ROW_ROLES[role])) ?? '',
    ...around,
    sections: [...new Set([...around.sections, ...more.filter(Boolean)])],
  };
}
