// The calendar that a date field opens.

function monthNames() {
  const languages = [document.documentElement.lang, navigator.language, 'en'].filter(language => /^[a-z]{2,3}(-\w{2,4})*$/i.test(language));
  return languages.flatMap(language => ['long', 'short'].flatMap(month => Array.from({ length: 12 }, (_, index) => [
    fold(new Intl.DateTimeFormat(language, { month }).format(new Date(2000, index))).replace(/\.$/, ''), index,
  ])));
}

// Months since the year 0, or null.
function monthIn(heading) {
  const numeric = heading.match(/(\d{4}) ?[-/年.] ?(\d\d?)/);
  if (numeric) return numeric[1] * 12 + (numeric[2] - 1);
  const names = new Map(monthNames());
  const month = heading.match(/\p{L}+/gu)?.map(word => names.get(word)).find(index => index !== undefined);
  const year = heading.match(/\d{4}/)?.[0];
  return month === undefined || !year ? null : year * 12 + month;
}

api.calendar = ref => {
  const core = successorOf(ref);
  const popUp = core && (popUpOf(core) ?? [...document.querySelectorAll(DIALOGS)].filter(isOpaque).pop());
  if (!popUp) return null;
  const leaves = [...popUp.querySelectorAll('*')].filter(element => isOpaque(element) && hasSize(element));
  const numbers = leaves.filter(element => /^\d\d?$/.test(ownText(element)));
  // The days before the first 1 and after the next belong to other months.
  const days = [];
  for (const cell of numbers) {
    if (Number(ownText(cell)) === days.length + 1) days.push(cell);
    else if (days.length) break;
  }
  if (days.length < 28) return null;
  const above = leaves.filter(element => boxOf(element).bottom <= boxOf(days[0]).top + 1);
  const heading = above.map(element => (element.matches(FIELDS) ? valueOf(element) : element.closest('select') ? '' : ownText(element))).join(' ');
  const isArrow = element => isControl(element) && !element.matches(FIELDS) && boxOf(element).width < 70 && !/[\p{L}\p{N}]{2}/u.test(element.innerText ?? '');
  const arrows = above.filter(isArrow).filter((arrow, _, all) => !all.some(other => other !== arrow && other.contains(arrow)));
  return {
    month: monthIn(fold(heading)),
    days: days.map(day => ({ element: describeBriefly(controlFor(day) ?? day), selected: !!day.closest('[aria-selected=true],[aria-pressed=true],[data-selected]') })),
    arrows: arrows.sort((one, other) => boxOf(one).left - boxOf(other).left).map(describeBriefly),
  };
};

// The parts of a sectioned field, in the order shown, each with what it holds.
api.sections = ref => sectionsIn(byRef(ref)).map(section => ({
  ref: refOf(section),
  part: fold(`${section.dataset.type} ${section.ariaLabel}`).match(/year|month|day(?!period)/)?.[0]
    ?? { 12: 'month', 31: 'day', 9999: 'year' }[section.ariaValueMax] ?? '',
}));

// Null where the year comes first, which says nothing about 03/04/2024.
api.dayComesFirst = locale => {
  const [first] = new Intl.DateTimeFormat(locale).formatToParts().filter(part => part.type !== 'literal');
  return { day: true, month: false }[first.type] ?? null;
};

// Native fields follow the browser's own language, not the page's. Their messages write dates as they show them.
api.fieldsShowDayFirst = () => {
  const field = Object.assign(document.createElement('input'), { type: 'date', min: '2000-11-23', value: '2000-01-01' });
  return /23.*11/.test(field.validationMessage);
};
