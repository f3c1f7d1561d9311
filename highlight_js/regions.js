// The rows, sections, dialogs and tables that a check can speak of.

const SECTIONS = `section,fieldset,details,article,form,aside,table,[role=region],[role=group],${DIALOGS}`;
const TITLES = `${HEADINGS},summary`;
const ITEMS = 'li,article,[role=listitem],[role=option],[role=article]';
const MOST_REGIONS = 200;

const allIn = (roots, selector) => roots.flatMap(root => [root, ...everyElement(root), ...shadowOf(root) ? everyElement(shadowOf(root)) : []])
  .filter(element => element.matches(selector) && isRendered(element) && hasSize(element));
const isHeaderRow = row => !!row.closest('thead,tfoot') || !row.querySelector('td,[role=cell],[role=gridcell]');
const isTwinBox = (box, other) => other?.localName === box.localName && other.className === box.className && shapeOf(other) === shapeOf(box);

function cardAround(holder) {
  const boxes = [...climb(holder, 8, at => piecesOf(at).length <= MOST_PIECES)].filter(at => runsOf(at, undefined, 2).length > 1);
  return closest(holder, at => at.matches(ROWS))
    ?? boxes.find(box => isTwinBox(box, box.previousElementSibling) || isTwinBox(box, box.nextElementSibling))
    ?? boxes.find(isDrawn) ?? boxes[0];
}

// The boxes that a title stands over: its own box, or what follows it up to the next title of its rank.
function sectionUnder(title) {
  const isRival = other => other !== title && other.matches(HEADINGS) && rankOf(other) <= rankOf(title) && isRendered(other);
  const holdsRival = box => isRival(box) || [...box.querySelectorAll(HEADINGS)].some(isRival);
  const isFirstIn = (box, part) => runsOf(box, undefined, 1).slice(0, 1).every(run => holds(part, run.element));
  let start = title;
  for (const box of climb(parentOf(title), 6, at => at.matches(SECTIONS) || !holdsRival(at))) {
    if (holdsRival(box) || !isFirstIn(box, start)) break;
    start = box;
    if (box.matches(SECTIONS) || leadOf(box) === title) return [box];
  }
  if (start !== title && piecesOf(start).length > 1) return [start];
  const boxes = [start];
  for (let next = start.nextElementSibling; next && !holdsRival(next) && !next.matches('footer,nav,aside'); next = next.nextElementSibling) boxes.push(next);
  return boxes;
}

// A dialog with no role is whatever is drawn over the backdrop.
function openDialogs() {
  const marked = allIn([document.documentElement], DIALOGS).filter(dialog => isShown(dialog) && !isBehindModal(dialog));
  if (marked.length || !backdropOf()) return marked.filter(dialog => !marked.some(outer => outer !== dialog && holds(outer, dialog)));
  const over = [...everyElement()].filter(box => isRendered(box) && isInModal(box) && !isInModal(parentOf(box)) && box.textContent.trim());
  return over.slice(-1);
}

function boxesOf(kind) {
  if (kind === 'page') return [document.documentElement];
  if (kind === 'dialog') return openDialogs();
  const boxes = allIn([document.documentElement], kind === 'table' ? `${LANDMARKS.table},[role=treegrid]` : LANDMARKS[kind]).filter(isShown);
  if (kind === 'row') return boxes.filter(row => !isHeaderRow(row) && partsOfRow(row)[0] === row);
  const own = boxes.filter(box => !boxes.some(outer => outer !== box && holds(outer, box)) && !(kind === 'list' && box.closest('nav')));
  const filled = own.filter(box => kind !== 'table' || box.querySelector('tbody,[role=row]')); // a fixed header is a table of its own
  return filled.length ? filled : own;
}

// Null for a virtual list that does not say how many it has.
function countOf(boxes, selector) {
  const all = allIn(boxes, selector).filter(row => !boxes.includes(row) && partsOfRow(row)[0] === row && !isDecoration(row));
  const rows = all.filter(row => !(row.matches(LANDMARKS.row) && isHeaderRow(row)) && !all.includes(row.parentElement?.closest(selector)));
  const stated = Number(rows[0]?.closest('[aria-rowcount]')?.ariaRowCount);
  if (rows.length && virtualPaneOf(parentOf(rows[0])) && virtualPaneOf(parentOf(rows[0])) !== rootPane()) {
    return stated > 0 ? stated - all.filter(isHeaderRow).length : null;
  }
  return rows.length === 1 && rows[0].cells?.length === 1 && rows[0].cells[0].colSpan > 1 ? 0 : rows.length; // "No data"
}

function describeRegion(boxes, names) {
  return {
    names: names.filter(Boolean),
    text: shownText(boxes, boxes[0].matches(ROWS)).text,
    rows: countOf(boxes, LANDMARKS.row),
    items: countOf(boxes, ITEMS),
    covered: isBehindModal(boxes[0]),
  };
}

function namedRegions(kind, phrase) {
  const holders = holdersOf(phrase, [...everyElement()].filter(shadowOf)).filter(isShown);
  if (kind === 'row') {
    const rows = new Set(holders.map(cardAround).filter(Boolean).map(row => partsOfRow(row)[0]));
    return [...rows].map(row => [partsOfRow(row), cellsOf(row)]);
  }
  const titles = new Set(holders.map(holder => holder.closest(TITLES) ?? (leadOf(parentOf(holder)) === holder && holder)).filter(Boolean));
  const labelled = allIn([document.documentElement], `:is(${SECTIONS},${ANY_LANDMARK},[role=tabpanel]):is([aria-label],[aria-labelledby])`)
    .filter(box => compact(spokenLabelOf(box)).includes(phrase) && ![...titles].some(title => holds(box, title)));
  return [...[...titles].map(title => [sectionUnder(title), [textOf(title, isIcon)]]), ...labelled.map(box => [[box], [spokenLabelOf(box)]])];
}

// With `near`, only those whose names may hold it. Python decides which is meant.
api.regions = (kind, near) => {
  const namesOfBox = box => [spokenLabelOf(box), textOf(box.querySelector(HEADINGS) ?? document.createElement('p')), ...sectionsOf(box).sections.slice(0, 1)];
  const found = near && /row|section/.test(kind) ? namedRegions(kind, compact(near))
    : boxesOf(kind).map(box => [partsOfRow(box), near ? namesOfBox(box) : []]);
  const described = ([boxes, names], at) => (at < MOST_REGIONS || at === found.length - 1 || names.some(name => compact(name) === compact(near))
    ? describeRegion(boxes, names) : { names });
  return { regions: found.map(described), frames: [...document.querySelectorAll('iframe')].filter(isShown).map(frameBox) };
};
